import csv
import io
import math

from markdown_it import MarkdownIt

from srviewer.workflows.tables import Column, Table

NAME = "=a|b_c *<i>* & 5% \\x"
TABLE = Table(
    [Column("Name"), Column("PSNR", 2, max)], [[NAME, -1.234], ["b", math.inf], ["c", None]], "×2, luma"
)


def test_csv_has_whole_numbers_and_no_formulas():
    assert list(csv.reader(io.StringIO(TABLE.to_csv()))) == [
        ["Name", "PSNR", "Protocol"],
        ["'" + NAME, "-1.234", "×2, luma"],
        ["b", "inf", "×2, luma"],
        ["c", "", "×2, luma"],
    ]


def test_markdown_renders_text_as_text():
    html = MarkdownIt().enable("table").render(TABLE.to_markdown())
    assert "<td>=a|b_c *&lt;i&gt;* &amp; 5% \\x</td>" in html
    assert "<strong>∞</strong>" in html
    assert "<p>×2, luma</p>" in html


def test_latex_is_escaped():
    lines = TABLE.to_latex().splitlines()
    assert r"=a\textbar{}b\_c {*}\textless{}i\textgreater{}{*} \& 5\% \textbackslash{}x & -1.23 \\" in lines
    assert r"b & \textbf{$\infty$} \\" in lines
    assert r"\caption{$\times$2, luma}" in lines
