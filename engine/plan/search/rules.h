#pragma once

#include "engine/plan/logical/calc.h"

// The rules that Flink tries. Each gives a plan with the same columns, or null where it does not apply.
namespace weir {

class LogicalAggregate;
class LogicalJoin;

/// What each rule that applies at the node makes of it.
LogicalNodes otherFormsOf(const LogicalNode& node, const Session& session);

/// A Calc's rows as they are before its projections, and its columns computed from them. No rows if it only
/// filters.
Projected beforeProjections(const LogicalCalc& calc);

/// Where each group has one row, an aggregate that would only copy it is dropped.
LogicalPtr asProjection(const LogicalAggregate& aggregate, const Session& session);
/// It reads its columns from below the projection that picks them.
LogicalPtr mergedWithProjection(const LogicalAggregate& aggregate);
/// Its calls become simpler ones, which they may then share.
LogicalPtr withCallsExpanded(const LogicalAggregate& aggregate, const Session& session);
/// A DISTINCT under a union that is made distinct anyway is dropped.
LogicalPtr withoutInnerDistinct(const LogicalAggregate& aggregate);

/// An outer join that adds no column and cannot multiply rows is dropped.
LogicalPtr withoutIdleJoin(const LogicalCalc& calc, const LogicalJoin& join);
/// An outer join is dropped where only the distinct values of its outer side count.
LogicalPtr withoutOuterJoin(const LogicalAggregate& aggregate);
/// Each side of an inner join is aggregated before it.
LogicalPtr splitAcrossJoin(const LogicalAggregate& aggregate, const Session& session);

/// A semi or an anti join that tests one side of an inner join is applied to that side.
LogicalPtr belowInnerJoin(const LogicalJoin& semi);
/// It is applied before a projection that only copies columns.
LogicalPtr belowCopies(const LogicalJoin& semi);
/// The filter below the semi and anti joins that `calc` reads is applied after them. Flink's guess of its
/// rows then counts the joins twice, which makes what is computed from them seem cheap.
LogicalPtr withFilterAfterSemiJoins(const LogicalCalc& calc);
/// The filter stays below them, but they pass on the columns that it reads.
LogicalPtr withFilterColumnsInSemiJoins(const LogicalCalc& calc);

}  // namespace weir
