"""LaTeX formulas in Typst's notation."""

import re

import tex2typst
import typst

from ensembench.core.errors import InputError
from ensembench.report.document import Math

# Usual commands that the converter lacks.
_MACROS = {
    r"\lVert": r"\|", r"\rVert": r"\|", r"\lvert": "|", r"\rvert": "|", r"\bm": r"\boldsymbol",
    r"\argmin": r"\operatorname*{arg min}", r"\argmax": r"\operatorname*{arg max}",
}  # fmt: skip
_SIZED = re.compile(r"\\[bB]igg?[lrm]?(?![a-zA-Z])|\\!")


def formula(latex: str) -> Math:
    latex = latex.strip()
    # Either would end the formula in Typst, and what followed would run as code.
    if found := re.search('[#"]', latex):
        raise InputError(f"a formula cannot hold {found[0]}. Write it outside the dollars.")
    # The converter reads a macro's replacement as one token, so they are expanded here.
    plain = re.sub(
        r"\\[a-zA-Z]+",
        lambda name: _MACROS.get(name[0], name[0]) + " " * (name[0] in _MACROS),
        latex,
    )
    try:
        converted = tex2typst.tex2typst(_SIZED.sub("", plain), frac_to_slash=False)
    except ValueError as error:
        cause = str(error).splitlines()[0].removeprefix("Conversion failed: ")
        raise InputError(f"the formula {latex} cannot be read: {cause}.") from None
    # With spaces around them, Typst would set the bars of a norm as a relation.
    return Math(converted.replace("bar.v.double", 'class("normal", bar.v.double)'), latex)


def first_unsettable(formulas: list[Math]) -> tuple[Math, str] | None:
    """The converter lets an unknown command through, and only Typst finds it out."""

    def fault(some: list[Math]) -> str:
        try:
            source = "\n".join(f"$ {each.typst} $" for each in some).encode()
            typst.compile(source, format="svg", ignore_system_fonts=True)
        except typst.TypstError as error:
            return re.sub(r"unknown variable: (\w+)", r"unknown command \\\1", str(error))
        return ""

    if not formulas or not fault(formulas):
        return None
    return next(((each, found) for each in formulas if (found := fault([each]))), None)
