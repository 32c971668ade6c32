#include <algorithm>
#include <limits>
#include <random>
#include <utility>
#include <vector>

#include "maps/lanes.hpp"
#include "maps/transport.hpp"

namespace ecogaze::ECOGAZE_PATH {
namespace {

using Mass = std::int64_t;
constexpr double kUnits = 0x1p40;  // into which each side's mass is cut
constexpr double kLeastGain = 1e-9;
constexpr int kArcsPerStep = 1600;
constexpr int kNone = -1;

struct Pile {
  float x, y;
  Mass mass;
};

// Sources, then sinks, are the nodes of a tree whose arcs carry all of the flow.
class Network {
 public:
  Network(const std::vector<Pile>& sources, const std::vector<Pile>& sinks)
      : sources_(std::ssize(sources)),
        sinks_(std::ssize(sinks)),
        stride_(round_up(sinks_, kDoubleLanes)),
        costs_(sources_ * stride_, std::numeric_limits<float>::infinity()),
        nodes_(sources_ + sinks_),
        potentials_(sources_ + stride_) {
    for (int i = 0; i < sources_; ++i) {
      for (int j = 0; j < sinks_; ++j) {
        const float dx = sources[i].x - sinks[j].x, dy = sources[i].y - sinks[j].y;
        costs_[i * stride_ + j] = std::sqrt(dx * dx + dy * dy);
      }
    }
    start_greedily(sources, sinks);
  }

  // Returns the least sum of flow times distance.
  double solve() {
    // Looking for an arc should take about as long as bringing it in.
    const int sources_per_step = kArcsPerStep / sinks_ + 1;
    for (int source = 0, idle = 0; idle < sources_;) {
      Arc best{};
      for (int seen = 0; seen < sources_per_step; ++seen, ++idle) {
        source = source + 1 < sources_ ? source + 1 : 0;
        if (const Arc arc = best_arc(source); arc.gain > best.gain) best = arc;
      }
      if (best.gain > kLeastGain) pivot(best.source, sink_of(best), best.gain), idle = 0;
    }
    double total = 0;
    for (int node = 0; node < sources_ + sinks_; ++node) {
      if (nodes_[node].parent != kNone)
        total += cost(node, nodes_[node].parent) * nodes_[node].flow;
    }
    return total;
  }

 private:
  // The arc from `source` whose cost plus its sink's potential is `price`.
  struct Arc {
    int source;
    double price, gain;
  };

  struct Node {
    int parent = kNone, child = kNone, next = kNone, previous = kNone, depth = 0;
    Mass flow = 0;  // on the arc to the parent
  };

  double cost(int a, int b) const {
    return costs_[std::min(a, b) * stride_ + std::max(a, b) - sources_];
  }

  // Each source in turn fills the nearest sinks that have room. Every arc uses up one node, which
  // hangs from the other; the last sink is the root.
  void start_greedily(const std::vector<Pile>& sources, const std::vector<Pile>& sinks) {
    std::vector<std::pair<int, Mass>> open;
    for (int j = 0; j < sinks_; ++j) open.emplace_back(sources_ + j, sinks[j].mass);
    for (int source = 0; source < sources_; ++source) {
      for (Mass left = sources[source].mass; left > 0;) {
        const auto nearest = std::ranges::min_element(
            open, {}, [&](const auto& sink) { return cost(source, sink.first); });
        auto& [sink, room] = *nearest;
        if (left <= room) {
          attach(source, sink, left);
          room -= std::exchange(left, 0);
        } else {
          attach(sink, source, room);
          left -= room;
          open.erase(nearest);
        }
      }
    }
    visit_below(open[0].first, [&](int node) {
      const int parent = nodes_[node].parent;
      if (parent == kNone) return;
      potentials_[node] = potentials_[parent] + (node < sources_ ? 1 : -1) * cost(node, parent);
    });
  }

  void attach(int node, int parent, Mass flow) {
    Node& it = nodes_[node];
    it.parent = parent, it.flow = flow, it.previous = kNone;
    it.next = std::exchange(nodes_[parent].child, node);
    if (it.next != kNone) nodes_[it.next].previous = node;
  }

  void detach(int node) {
    const Node& it = nodes_[node];
    (it.previous == kNone ? nodes_[it.parent].child : nodes_[it.previous].next) = it.next;
    if (it.next != kNone) nodes_[it.next].previous = it.previous;
  }

  // Renews the depth of `top` and of all below it, and visits each after its parent.
  template <typename Visit>
  void visit_below(int top, Visit visit) {
    for (int node = top;;) {
      Node& it = nodes_[node];
      it.depth = it.parent == kNone ? 0 : nodes_[it.parent].depth + 1;
      visit(node);
      if (it.child != kNone) {
        node = it.child;
        continue;
      }
      while (node != top && nodes_[node].next == kNone) node = nodes_[node].parent;
      if (node == top) return;
      node = nodes_[node].next;
    }
  }

  Arc best_arc(int source) const {
    const float* costs = &costs_[source * stride_];
    const double* potentials = &potentials_[sources_];
    Doubles prices = splat(std::numeric_limits<double>::infinity());
    for (int j = 0; j < stride_; j += kDoubleLanes) {
      prices = min(prices, load_doubles(costs + j) + load(potentials + j));
    }
    const double least = fold(prices, [](auto a, auto b) { return min(a, b); });
    return {source, least, potentials_[source] - least};
  }

  int sink_of(const Arc& arc) const {
    int sink = sources_;
    while (sink < sources_ + sinks_ - 1 && cost(arc.source, sink) + potentials_[sink] > arc.price)
      ++sink;
    return sink;
  }

  // Calls step(node, falls, on_source_side) for each arc of the tree's path between the two.
  template <typename Step>
  void walk_cycle(int source, int sink, Step step) {
    while (source != sink) {
      const bool source_side = nodes_[source].depth >= nodes_[sink].depth;
      int& node = source_side ? source : sink;
      step(node, (node < sources_) == source_side, source_side);
      node = nodes_[node].parent;
    }
  }

  void pivot(int source, int sink, double gain) {
    Mass moved = std::numeric_limits<Mass>::max();
    int leaving = kNone;
    bool cuts_source = false;
    walk_cycle(source, sink, [&](int node, bool falls, bool source_side) {
      if (falls && nodes_[node].flow < moved) {
        moved = nodes_[node].flow, leaving = node, cuts_source = source_side;
      }
    });
    walk_cycle(source, sink,
               [&](int node, bool falls, bool) { nodes_[node].flow += falls ? -moved : moved; });
    // The part that is cut off is turned over, to hang from the new arc.
    const int top = cuts_source ? source : sink;
    for (int node = top, parent = cuts_source ? sink : source; parent != leaving;) {
      const Node before = nodes_[node];
      detach(node);
      attach(node, parent, std::exchange(moved, before.flow));
      parent = std::exchange(node, before.parent);
    }
    visit_below(top, [&](int node) { potentials_[node] += cuts_source ? -gain : gain; });
  }

  int sources_, sinks_, stride_;
  std::vector<float> costs_;  // [source, sink]
  std::vector<Node> nodes_;
  std::vector<double> potentials_;  // a source's is its sink's plus the cost of their arc
};

// The cells whose surplus has this sign, with whole masses that sum to kUnits.
std::vector<Pile> piles_of(Plane<const double> surplus, double sign, double total) {
  std::vector<Pile> piles;
  double so_far = 0;
  Mass given = 0;
  for (Index r = 0; r < surplus.rows; ++r) {
    for (Index c = 0; c < surplus.columns; ++c) {
      so_far += std::max(sign * surplus(r, c), 0.0);
      const Mass mass = std::llround(so_far / total * kUnits) - given;
      if (mass > 0) piles.push_back({static_cast<float>(c), static_cast<float>(r), mass});
      given += mass;
    }
  }
  return piles;
}

}  // namespace

double transport_cost(Plane<const double> surplus) {
  require(surplus.size() <= kMaxTransportCells, "too many cells for the earth mover's distance");
  double excess = 0, lack = 0;
  for (Index i = 0; i < surplus.size(); ++i) {
    excess += std::max(surplus.data[i], 0.0), lack += std::max(-surplus.data[i], 0.0);
  }
  require(std::isfinite(excess + lack), "masses must be finite");
  if (excess == 0 || lack == 0) return 0;
  auto sources = piles_of(surplus, 1, excess), sinks = piles_of(surplus, -1, lack);
  // The way does not change the cost, and a step looks through all sinks of one source.
  if (sources.size() < sinks.size()) sources.swap(sinks);
  // Neighbours offer much the same arcs, so a step does better to look at sources from all over.
  std::ranges::shuffle(sources, std::minstd_rand());
  // A crumb more at each source (Orden's perturbation) leaves no arc empty, so no step is in vain.
  const Mass crumbs = std::ssize(sources) + 1;
  for (Pile& source : sources) source.mass = source.mass * crumbs + 1;
  for (Pile& sink : sinks) sink.mass *= crumbs;
  sinks.back().mass += crumbs - 1;
  return Network(sources, sinks).solve() / crumbs / kUnits * excess;
}

}  // namespace ecogaze::ECOGAZE_PATH
