"""A field for a number, in the notation of the window's language."""

from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDoubleSpinBox


class PointSpinBox(QDoubleSpinBox):
    """Where decimals follow a comma, Qt would drop a typed point, and read "0.5" as 5."""

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if self.decimals() and not self.isGroupSeparatorShown() and text != self.specialValueText():
            number = text.removesuffix(self.suffix())
            text = number.replace(".", self.locale().decimalPoint()) + text[len(number) :]
        return super().validate(text, position)


class NumberBox(PointSpinBox):
    """It shows no zeros at the end of its decimals."""

    def textFromValue(self, value: float) -> str:
        text, point = super().textFromValue(value), self.locale().decimalPoint()
        return text.rstrip("0").removesuffix(point) if point in text else text
