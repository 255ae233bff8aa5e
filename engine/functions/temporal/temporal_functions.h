#pragma once

#include "engine/functions/registry.h"

namespace weir {

FunctionList clockFunctions();
FunctionList dateConversionFunctions();
FunctionList dateFieldFunctions();
FunctionList dateArithmeticFunctions();
/// "FLOOR TO" and "CEIL TO", to which FLOOR and CEIL hand a call with a unit.
FunctionList dateRoundingFunctions();

/// Whole months, where 31 January to 28 February is one. The time of day counts as Flink counts it, which
/// is wrongly when `toMs` is the earlier.
int64_t wholeMonthsBetween(int64_t fromMs, int64_t toMs);

/// The + that TIMESTAMPADD of hours or less comes down to. It differs from a written + in its type alone,
/// which is never that of a time attribute.
const ScalarFunction& clockUnitSum();

}  // namespace weir
