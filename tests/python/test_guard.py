"""No file that the package writes replaces one that it read, or another that it wrote."""

import pickle
import shutil
from pathlib import Path

import pytest
import starstream
from samples import ARGUMENTS, CLUSTER, WORKUNITS
from starstream.plot.command import main

SCRIPT = (
    CLUSTER.read_text().replace("SimpleOutput", "InitialOutput = true, SimpleOutput")
    + "predefinedModels.manual_bodies{ body_file = 'initial.out' }"
)
WRITERS = {
    "bodies": lambda simulation, path: simulation.write(bodies=path),
    "histogram": lambda simulation, path: simulation.write(histogram=path),
    "Histogram": lambda simulation, path: simulation.outcome().histogram.write(path),
    "snapshot": lambda run, path: starstream.write_snapshot(
        path, pickle.loads(pickle.dumps(run.bodies().stars))
    ),
}


@pytest.fixture(autouse=True)
def inputs_stay(in_scratch_folder, data):
    shutil.copy(data, "data.hist")
    shutil.copy(WORKUNITS / "figure_eight.bodies", "initial.out")
    Path("model.lua").write_text(SCRIPT)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    yield
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("name", ["model.lua", "data.hist", "initial.out"])
@pytest.mark.parametrize("read_first", [False, True])
def test_a_simulation_spares_its_inputs(writer, name, read_first):
    data = starstream.read_histogram("data.hist") if read_first else "data.hist"
    simulation = starstream.Simulation("model.lua", ARGUMENTS, seed=1, data=data)
    with pytest.raises(starstream.FileConflictError, match=name):
        WRITERS[writer](simulation, f"./{name}")
    for _ in range(2):
        WRITERS[writer](simulation, "other")


def test_two_outputs_cannot_share_a_file():
    with pytest.raises(starstream.FileConflictError, match="same"):
        starstream.Simulation("model.lua", ARGUMENTS, seed=1).write(bodies="same", histogram="same")
    assert not Path("same").exists()


def test_the_snapshot_folder_spares_a_file_of_the_script():
    with pytest.raises(starstream.FileConflictError, match=r"initial\.out"):
        starstream.Simulation("model.lua", ARGUMENTS, seed=1, snapshot_folder=".")


def test_what_was_read_does_not_replace_its_file(capsys):
    with pytest.raises(starstream.FileConflictError):
        starstream.write_snapshot("initial.out", starstream.read_bodies("initial.out"))
    with pytest.raises(starstream.FileConflictError):
        starstream.read_histogram("data.hist").write("data.hist")
    Path("picture.png").symlink_to("data.hist")
    assert main(["histogram", "data.hist", "data.hist", "-o", "picture.png"]) == 1
    assert "would be overwritten" in capsys.readouterr().err
