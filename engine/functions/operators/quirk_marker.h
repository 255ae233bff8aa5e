#pragma once

#include <optional>

#include "engine/functions/scalar_function.h"

namespace weir {

/// The quirks that are settled while an expression is bound, and so have no kernel of their own to warn.
enum class BoundQuirk : uint8_t {
  ShortInterval,
  InListIsCast,
  ElementIsCut,
  UnmatchedIsNotNull,
  FilteredListIsEmpty,
  SpreadOfOneValue,
  FieldOfNullRow,
  MissingElementIsNotNull,
  SplitResultIsNotNull
};

/// `value`, which warns of the quirk on each row for which `condition` holds.
ExpressionPtr markQuirk(ExpressionPtr value, ExpressionPtr condition, BoundQuirk quirk,
                        const Session& session);

/// The value with the type NOT NULL, which Flink gives it by mistake. It warns where it is NULL.
ExpressionPtr hidingNull(const ExpressionPtr& value, BoundQuirk quirk, const Session& session);
/// The same for a NOT NULL field of a row that may be NULL.
ExpressionPtr hidingNullRow(const ExpressionPtr& field, const Session& session);
/// The quirk of such a value within the expression.
std::optional<BoundQuirk> findHiddenNull(const Expression& expression);

/// For a value that Flink takes to be NOT NULL: what Flink writes in place of its NULL, with a warning.
ExpressionPtr fillerIfNull(const ExpressionPtr& value, BoundQuirk quirk, const Session& session);

/// A cast that the user did not write, which warns of the quirk where it changes a number or a text.
ExpressionPtr makeLossyCast(const ExpressionPtr& operand, const DataType& type, BoundQuirk quirk,
                            const Session& session);

}  // namespace weir
