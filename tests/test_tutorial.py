import nbclient
import nbformat


def test_tutorial_notebook_runs(pytestconfig, tmp_path):
    notebook = nbformat.read(pytestconfig.rootpath / "docs/tutorial.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [cell.outputs[-1] for cell in notebook.cells if cell.cell_type == "code"]
    for figure in outputs[:2]:
        assert "application/vnd.plotly.v1+json" in figure.data
    assert outputs[-1].data["text/plain"] == "'go'"
