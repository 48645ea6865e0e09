"""Formulas and BibTeX entries. A formula is compared, as a picture, with Typst written for it."""

import html
import random
import re
import subprocess

import pytest
import typst

from ensembench.core.errors import InputError
from ensembench.report import document as doc
from ensembench.report.manuscript.bibliography import Bibliography
from ensembench.report.manuscript.maths import formula
from ensembench.report.manuscript.source import Source
from ensembench.report.render import render
from ensembench.report.render.latex_paper import to_latex

FORMULAS = {
    r"\frac12 + \frac{a}{b + c}": "1/2 + a/(b + c)",
    r"\sum_{i=1}^n \alpha_i x^23": "sum_(i=1)^n alpha_i x^2 3",
    r"\mathbf{x}' \in \mathbb{R}^d": "upright(bold(x))' in RR^d",
    r"\min_{b \ge 0} \ln x \le \epsilon": "min_(b >= 0) ln x <= epsilon.alt",
    r"n_\text{a\_b} \cdot \sqrt[3]{\tilde y}": 'n_"a_b" dot root(3, tilde(y))',
    r"\left[ \frac{a}{b} \right] \not\in A": "[a/b] in.not A",
    r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \\ \end{pmatrix}": "mat(1, 2; 3, 4)",
    r"\begin{align} a &= b \\ &= c \end{align}": r"a &= b \ &= c",
    r"\argmin_x y": 'op("arg min", limits: #true)_x y',
    r"\text{\#read(x) " + '"}': r'"#read(x) \""',
}
ENTRIES = {
    r"@misc{a, title={A page}, howpublished={\url{https://x.org/~a/b_c%20d--e}}}":
        "A page. https://x.org/~a/b_c%20d--e.",
    r"@misc{b, title={On \textit{E. coli}, {\em in vivo} and \textsc{Svm}s}, year=2001}":
        "On E. coli, in vivo and Svms. 2001.",
    r"@article{c, title={T}, journal={J}, pages={1-9}, volume=2, doi={10.1000/a--b\_c}}":
        "T. J, 2:1–9. doi:10.1000/a--b_c.",
    r"@misc{d, title={The 5% rule \& 10\% more: US$5 to US$10?}, note={At http://x.org/~a.}}":
        "The 5% rule & 10% more: US$5 to US$10? At http://x.org/~a.",
    r"@article{e, author={Ng, Jo and others}, title={T}, subtitle={S}, journaltitle={J},"
    r" volume=3, issue=4, pages={5--6}, date={2020-03-01}, eprint={2001.1}, eprinttype={arxiv}}":
        "J. Ng et al. T: S. J, 3(4):5–6, March 2020. arXiv:2001.1.",
    r"@thesis{f, author={Jean-{\'E}ric de la Tour}, title={T}, type={phdthesis},"
    r" institution={U}, location={Lyon}, date=1999}":
        "J.-É. de la Tour. T. PhD thesis, U, Lyon, 1999.",
    r"@inproceedings{g, author={{\v{S}}imon Gau{\ss} and {The Team}}, title={T}, crossref={h}}"
    r"@proceedings{h, title={P}, publisher={Pub}, year=2005}":
        "Š. Gauß and The Team. T. In P. Pub, 2005.",
}  # fmt: skip


def drawn(formulas):
    pages = "".join(f"#page(width: auto, height: auto, margin: 3pt)[$ {f} $]" for f in formulas)
    return typst.compile(pages.encode(), format="png", ppi=72, ignore_system_fonts=True)


def references(folder, bibtex):
    (folder / "paper.md").write_text("")
    (folder / "r.bib").write_text(bibtex, encoding="utf-8")
    return Bibliography(Source(folder))


def test_formulas_look_as_typst_sets_them():
    ours, theirs = drawn(formula(latex).typst for latex in FORMULAS), drawn(FORMULAS.values())
    assert [latex for latex, a, b in zip(FORMULAS, ours, theirs, strict=True) if a != b] == []


def test_a_comma_in_braces_has_no_space_after_it():
    grouped, listed, closed_up = drawn(
        [formula("45{,}211").typst, formula("45,211").typst, '"45,211"']
    )
    assert grouped == closed_up != listed


def test_typst_can_set_whatever_is_accepted():
    commands = r"\frac \sqrt \hat \text \left \right \big \not \limits \\ \, \bf \sin \| \# {x}"
    tokens = [*"ab12.,;:/()[]|{}^_'\"<>-=*!@`~&#$é ", *commands.split()]
    choose, accepted = random.Random(0), []
    for _ in range(600):
        try:
            accepted.append(formula(" ".join(choose.choices(tokens, k=4))).typst)
        except InputError:
            continue
    assert len(accepted) > 100
    assert typst.compile(" ".join(f"${f}$" for f in accepted).encode(), ignore_system_fonts=True)


@pytest.mark.parametrize(("bibtex", "expected"), ENTRIES.items(), ids="abcdefg")
def test_an_entry_reads_as_its_author_meant(tmp_path, bibtex, expected):
    key = re.search(r"\{(\w)", bibtex)[1]
    assert doc.plain(references(tmp_path, bibtex).reference(key).text) == expected


def test_fonts_formulas_and_links_of_an_entry(tmp_path):
    bibtex = r"@misc{a, title={\textit{A} $\nu$}, doi={10.1/a--b}, url={javascript:run()}}"
    pieces = doc.inlines(references(tmp_path, bibtex).reference("a").text)
    assert [piece for piece in pieces if not isinstance(piece, str)] == [
        doc.Emph(["A"]),
        doc.Math("ν", r"\nu"),
        doc.Link("doi:10.1/a--b", "https://doi.org/10.1/a--b"),
    ]


@pytest.mark.slow
def test_entries_and_formulas_in_every_format(tmp_path, program):
    bibliography = references(tmp_path, "\n".join(ENTRIES))
    cited = doc.Paragraph([doc.Cite(bibliography.reference(key)) for key in "abcdefg"])
    equations = [doc.Equation(formula(latex)) for latex in [*FORMULAS, r"a \coloneqq \mathscr L"]]
    paper = doc.Document("T", [cited, *equations], paper=True)
    pdf, page = render(paper)
    (tmp_path / "typst.pdf").write_bytes(pdf)
    (tmp_path / "latex.tex").write_text(to_latex(paper), encoding="utf-8")
    tex = [program("pdflatex"), "-interaction=batchmode", "-halt-on-error", "latex"]
    subprocess.run(tex, cwd=tmp_path, check=True, capture_output=True)
    texts = [html.unescape(re.sub("<.*?>", "", page.decode()))]
    for name in ("typst.pdf", "latex.pdf"):
        command = [program("pdftotext"), "-layout", tmp_path / name, "-"]
        texts.append(subprocess.run(command, capture_output=True, encoding="utf-8").stdout)
    for text in texts:
        for expected in list(ENTRIES.values())[:4]:
            assert "".join(expected.split()) in "".join(text.split())
