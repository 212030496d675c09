"""The `shapecore` command. Each command imports what it needs, so that `--help` answers at once."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

DatasetOption = Annotated[
    str,
    typer.Option(
        help="toy, modelnet10, modelnet40, modelnet10-points, modelnet40-points, shapenetcore55, "
        "or a folder or zip of class folders."
    ),
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, as in --set epochs=3.")
]
OutOption = Annotated[Path, typer.Option(help="Where records, weights and checkpoints go.")]
ModelOption = Annotated[str, typer.Option(help="modelnet10, modelnet40, or weights from `reproduce compact`.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.callback()
def main() -> None:
    """Recognise 3D shapes from 2D projections, as 3V-DepthPano CNN and CNN-SVM do."""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"


@app.command()
def classify(
    files: Annotated[list[Path], typer.Argument(help="Meshes, point clouds, or folders of them.", readable=False)],
    model: ModelOption = "modelnet10",
    as_json: JsonOption = False,
) -> None:
    """Name each shape, whatever its units, place and pose."""
    from shapecore import ShapeError, pretrained
    from shapecore.datasets.walking import shape_files

    rows, faults = [], []
    with _plain_errors():
        files = [file for each in files for file in (shape_files(each) if each.is_dir() else [each])]
        for file, verdict in zip(files, pretrained(model).attempt(files), strict=True):
            if isinstance(verdict, ShapeError):
                faults.append(str(verdict))
                continue
            confidence = round(verdict.confidence, 4)
            rows.append({"file": str(file), "label": verdict.label, "confidence": confidence, "unsure": verdict.unsure})
            if not as_json:
                form = "{}: unsure (nearest: {}, {:.0%})" if verdict.unsure else "{}: {} ({:.0%})"
                typer.echo(form.format(typer.format_filename(file), verdict.label, min(confidence, 0.99)))
    if model == "modelnet10" and not as_json and any(row["unsure"] for row in rows):
        typer.echo("This model knows ten kinds of furniture. --model modelnet40 knows forty classes.", err=True)
    _finish(rows, faults, as_json)


@app.command()
def search(
    file: Annotated[Path, typer.Argument(help="A mesh or a point cloud.")],
    folder: Annotated[Path, typer.Option("--in", help="Where to look, at any depth.")],
    top: Annotated[int, typer.Option(min=1, help="How many to list.")] = 5,
    model: ModelOption = "modelnet40",
    as_json: JsonOption = False,
) -> None:
    """Find a shape's look-alikes in a folder. The next search reuses the work."""
    from shapecore import search as searching

    with _plain_errors():
        found = searching.search(file, folder, top, model, progress=True)
    for path, distance in {} if as_json else found.matches.items():
        typer.echo(f"{distance:.3f}  {typer.format_filename(path)}")
    rows = [{"file": str(path), "distance": round(distance, 4)} for path, distance in found.matches.items()]
    _finish(rows, [f"{path}: {cause}" for path, cause in found.unreadable.items()], as_json)


@app.command()
def reproduce(
    experiments: Annotated[
        list[str] | None,
        typer.Argument(
            help="cnn-svm, depthpano-resnet18, depthpano-alexnet, depthpano-alexnet-scratch, deeppano or compact. "
            "By default, the first two.",
            show_default=False,
        ),
    ] = None,
    dataset: DatasetOption = "toy",
    seed: Annotated[int, typer.Option(min=0)] = 0,
    out: OutOption = Path("runs"),
    changes: SetOption = None,
    trial: Annotated[bool, typer.Option("--trial", help="Score the validation split, not the test split.")] = False,
) -> None:
    """Run recipes from raw files to run records. The same command resumes an interrupted run."""
    from shapecore import experiments as running
    from shapecore.recipes import recipe_named
    from shapecore.scoring import interval

    with _plain_errors():
        settings = dict(map(_setting, changes or []))
        recipes = [recipe_named(name).but(**settings) for name in experiments or ["cnn-svm", "depthpano-resnet18"]]
        for recipe in recipes:
            record = running.reproduce(recipe, dataset, seed, out, trial).record
            low, high = interval(record["accuracy"], len(record["predictions"]))
            typer.echo(
                f"{recipe.name} on {record['data']['name']}: {record['split']} accuracy {record['accuracy']:.2%} "
                f"(95% interval {low:.1%} to {high:.1%})"
            )
    _report_unreadable(record["data"]["unreadable"])


@app.command()
def project(
    file: Annotated[Path, typer.Argument(help="A mesh or a point cloud.")],
    out: Annotated[Path, typer.Option(help="The picture to write, such as chair.png.")],
    up: Annotated[str | None, typer.Option(help="The file's vertical axis. By default z, or y for glTF.")] = None,
) -> None:
    """Draw what each method sees of a shape."""
    from shapecore import load
    from shapecore.figures.sheets import both_methods
    from shapecore.files import replacing

    with _plain_errors():
        if out.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp", ".pdf"):
            raise ValueError(f"--out must end in .png, .jpg, .webp or .pdf, and {out} does not")
        picture = both_methods(load(file, up))
        with replacing(out.expanduser()) as temporary:
            picture.save(temporary)
    typer.echo(f"Wrote {out}")


@app.command()
def pretrain(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="Pictures in class folders, as ImageNet's.")
    ],
    out: Annotated[Path, typer.Option(help="The weights file to write.")] = Path("alexnet.safetensors"),
    seed: Annotated[int, typer.Option(min=0)] = 0,
    changes: SetOption = None,
) -> None:
    """Pretrain AlexNet as in Yin's section 4.2, for `reproduce depthpano-alexnet --set weights=FILE`."""
    from shapecore import pretraining

    with _plain_errors():
        settings = dict(map(_setting, changes or []))
        if unknown := settings.keys() - vars(pretraining.PRETRAINING):
            raise ValueError(
                f"there is no setting {min(unknown)!r}; there are {', '.join(vars(pretraining.PRETRAINING))}"
            )
        pretraining.pretrain(folder, out, replace(pretraining.PRETRAINING, **settings), seed)
    typer.echo(f"Wrote {out}")


@app.command()
def compare_readings(dataset: DatasetOption = "toy", out: OutOption = Path("runs")) -> None:
    """Compare readings of CNN-SVM's unspecified projection, by cross-validation on the training shapes."""
    from shapecore.studies import readings

    with _plain_errors():
        for row in readings.compare_readings(dataset, out)["readings"]:
            typer.echo(f"{row['class_accuracy']:.1%}  " + " ".join(f"{k}={v}" for k, v in row["images"].items()))


@app.command()
def study(
    names: Annotated[list[str] | None, typer.Argument(help="By default, all of them.", show_default=False)] = None,
    dataset: DatasetOption = "toy",
    out: OutOption = Path("runs"),
) -> None:
    """Test the papers' open questions, by cross-validation on the training shapes."""
    from shapecore.studies import run_studies

    with _plain_errors():
        for record in run_studies(names or (), dataset, out):
            for label, found in record["variants"].items():
                typer.echo(f"{found['class_accuracy']:.1%}  {record['study']}: {label}")
    _report_unreadable(record["data"]["unreadable"])


def _finish(rows: list[dict[str, Any]], faults: list[str], as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps(rows, indent=1))
    for fault in faults:
        typer.echo(f"Error: {fault}", err=True)
    if faults:
        raise typer.Exit(3 if rows else 1)


def _report_unreadable(unreadable: dict[str, str]) -> None:
    if unreadable:
        typer.echo(f"{len(unreadable)} files could not be read and were left out; the record names them.", err=True)
        raise typer.Exit(3)


def _setting(assignment: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise ValueError(f"--set takes NAME=VALUE, not {assignment!r}")
    try:
        return name, json.loads(value.lower().replace("none", "null"))
    except ValueError:
        return name, value


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Show the errors that a user can mend as a message, not a traceback."""
    try:
        yield
    except (ValueError, OSError, FloatingPointError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
    except MemoryError as error:
        typer.echo(f"Error: there is not enough memory. {error}", err=True)
        raise typer.Exit(1) from None
