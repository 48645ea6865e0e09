import pytest
from report.synthetic import AWKWARD, write_experiment

from ensembench.report import notebook


@pytest.mark.slow
def test_tables_are_frames_with_numbers(tmp_path):
    results = write_experiment(tmp_path, datasets=["007", "1", "2"])
    tables = notebook.tables(results)
    means = 100 * results.scores.groupby("model")["accuracy"].mean()
    assert tables["ranks"]["Mean"].to_dict() == pytest.approx(means.to_dict(), abs=0.05)
    assert "007" in tables["datasets"].index
    assert "Mean test F1" in tables["scores--f1"].attrs["caption"]


@pytest.mark.slow
def test_a_figure_is_drawn_when_asked_for(tmp_path):
    figure = notebook.figures(write_experiment(tmp_path, datasets=1))["spread"]
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert labels == ["random_forest", "logistic", "tree"]
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("datasets", [1, 3])
def test_the_summary_keeps_names_as_text(tmp_path, datasets):
    results = write_experiment(tmp_path, skill={AWKWARD: 0.9, "tree": 0.7}, datasets=datasets)
    html = notebook.summary_html(results)
    assert "<td>a_b &amp; 50% &lt;i&gt;#1$</td>" in html
    assert "<i>" not in html
