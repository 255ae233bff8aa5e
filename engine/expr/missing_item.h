#pragma once

#include "engine/expr/kernel.h"

namespace weir {

/// What Flink's generated code holds for a NULL of this type. NULL for the types whose filler is Java's null.
Value fillerOf(const DataType& type);

/// Whether this is `collection[key]` on NOT NULL elements. Flink's generated code takes the result to be
/// NOT NULL too, although the item may be missing.
bool hidesMissingItem(const Expression& expression);

/// Whether this is a NOT NULL field of a row that may be NULL. Flink's planner takes it never to be NULL.
bool isRequiredField(const Expression& expression);

/// Where a missing item is a whole column, Flink writes its type's filler, such as -1, in place of NULL.
/// Gives `kernel` itself for any other expression.
KernelPtr withMissingItemQuirk(KernelPtr kernel, const Expression& expression);

inline constexpr Quirk kMissingItemQuirk{
    "missing-item-is-not-null",
    "A missing key or index of a MAP or ARRAY whose elements are NOT NULL, as literals are, is not NULL in "
    "Flink: it is '' or -1. Wrap the access in COALESCE, or CAST the collection to a type with nullable "
    "elements."};

}  // namespace weir
