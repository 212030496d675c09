"""The `shapecore` command. Each command imports what it needs, so that `--help` answers at once."""

import json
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


@app.callback()
def main() -> None:
    """Recognise 3D shapes from 2D projections, as 3V-DepthPano CNN and CNN-SVM do."""


@app.command()
def reproduce(
    experiments: Annotated[
        list[str] | None,
        typer.Argument(
            help="cnn-svm, depthpano-resnet18, depthpano-alexnet, depthpano-alexnet-scratch or deeppano. "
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
    if unreadable := record["data"]["unreadable"]:
        typer.echo(f"{len(unreadable)} files could not be read and were left out; the record names them.", err=True)
        raise typer.Exit(3)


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
    from shapecore import readings

    with _plain_errors():
        for row in readings.compare_readings(dataset, out)["readings"]:
            typer.echo(f"{row['class_accuracy']:.1%}  " + " ".join(f"{k}={v}" for k, v in row["images"].items()))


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
