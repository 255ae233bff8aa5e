#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/expr/session.h"
#include "engine/plan/columns.h"

namespace weir {

class LogicalCalc;
class LogicalNode;
using LogicalPtr = std::shared_ptr<const LogicalNode>;
using LogicalNodes = std::vector<LogicalPtr>;

/// A node that gives only the `kept` ones of the columns that it gave before, in their old order.
struct Pruned {
  LogicalPtr node;
  ColumnSet kept;
};

/// One relational operation, with its names resolved. Immutable: a rule builds new nodes.
///
/// The rules are those of Flink's optimiser that a user can see the effects of: in which rows are
/// compared, which keys survive, and which operator a query becomes. Those here always apply; those that
/// depend on costs are in engine/plan/search.
class LogicalNode {
 public:
  virtual ~LogicalNode() = default;

  /// The same operation over other inputs, which have the same columns.
  virtual LogicalPtr withInputs(LogicalNodes newInputs) const = 0;

  /// A simpler plan with the same columns, or null if no rule applies. The inputs are already simple, and
  /// the optimiser goes on to rewrite what is returned.
  virtual LogicalPtr rewritten(const Session& /*session*/) const { return nullptr; }

  /// This node with some of `conditions`, which read its columns, applied within or below it. It removes
  /// those from the list. Null if it takes none.
  virtual LogicalPtr absorbing(Expressions& /*conditions*/, const Session& /*session*/) const {
    return nullptr;
  }

  /// This node over inputs that give only what it takes to keep the `needed` columns. Empty if that spares
  /// nothing, or if Flink moves no projection below such a node.
  virtual std::optional<Pruned> narrowed(const ColumnSet& /*needed*/) const { return std::nullopt; }

  /// This node with the projections of `above` computed by each of its inputs, or null.
  virtual LogicalPtr projectingEachInput(const LogicalCalc& /*above*/) const { return nullptr; }

  template <class Node>
  const Node* as() const {
    return dynamic_cast<const Node*>(this);
  }
  const LogicalPtr& input() const { return inputs.front(); }
  /// `constants`, with an entry for every column.
  Expressions eachConstant() const {
    Expressions each = constants;
    each.resize(columns.size());
    return each;
  }

  LogicalNodes inputs;
  Schema columns;
  Span span;
  /// For each column, the literal that it is known to equal, or null. Empty if none is known.
  Expressions constants;

 protected:
  LogicalNode(LogicalNodes inputs, Span span) : inputs(std::move(inputs)), span(span) {}
};

}  // namespace weir
