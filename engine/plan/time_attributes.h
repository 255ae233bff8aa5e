#pragma once

#include <string>
#include <vector>

#include "engine/expr/expression.h"

// How time attributes are made, carried and lost. A column stays one only while it is passed on untouched.
namespace weir {

/// Marks the value of a computed column as the table's event time.
ExpressionPtr asEventTime(const ExpressionPtr& timestamp);

/// An event-time attribute always has three digits, whatever was declared.
DataType eventTimeType(const DataType& declared);

TimeAttribute timeAttributeOf(const Expression& expression, const Schema& input);

/// What Flink's optimiser takes the expression for. `ts + INTERVAL '1' HOUR` has the type of `ts`, and so is
/// a time attribute in name until the plan is made physical. The columns of a logical node are marked so.
TimeAttribute nominalTimeOf(const Expression& expression, const Schema& input);

/// The columns that `projections` give over `input`.
Schema projectedSchema(const Expressions& projections, const std::vector<std::string>& names,
                       const Schema& input);

}  // namespace weir
