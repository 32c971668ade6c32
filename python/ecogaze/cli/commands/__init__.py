"""One module per subcommand. They import only click and the lazy package, so help is quick."""
