"""What a careful programmer would write in place of each call. None of it uses ecogaze."""
