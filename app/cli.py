"""The `transfer-lab` command. Each branch imports its own libraries, so the others start fast."""

import argparse
import logging
import sys
import zlib
from pathlib import Path

from models.errors import InputError, LabError

TRAINABLE = ["decanlp", "elmo", "ulmfit"]


def main() -> None:
    arguments = _parser().parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("models").setLevel(logging.INFO)
    try:
        arguments.run(arguments)
    except LabError as error:
        sys.exit(f"transfer-lab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="transfer-lab", description="Open the Transfer Lab course."
    )
    parser.add_argument(
        "--address", help="listen here instead of on localhost; 0.0.0.0 serves the network"
    )
    parser.add_argument("--port", type=int, help="the default is 8501")
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands")

    train = commands.add_parser(
        "train", help="make one of the shipped models again; rerun to resume"
    )
    train.add_argument("name", choices=TRAINABLE)
    train.add_argument("--corpus", type=Path, help="a folder of .txt files, for elmo and ulmfit")
    train.add_argument("--output", type=Path, help="the default is trained/NAME")
    train.add_argument("--scale", type=positive, default=1.0, help="0.1 trains a tenth as long")
    train.set_defaults(run=_train)

    evaluate = commands.add_parser("evaluate", help="measure one of the shipped models")
    evaluate.add_argument("name", choices=TRAINABLE)
    evaluate.add_argument(
        "--record", action="store_true", help="replace the results that lessons show"
    )
    evaluate.add_argument(
        "--model",
        choices=["t5", "published"],
        default="t5",
        help="decanlp: with or without our adapter",
    )
    evaluate.add_argument(
        "--reworded", action="store_true", help="decanlp: ask in wordings kept out of training"
    )
    evaluate.add_argument(
        "--scale", type=positive, default=1.0, help="decanlp: 2 draws twice as many cases"
    )
    evaluate.set_defaults(run=_evaluate)
    return parser


def positive(text: str) -> float:
    if not 0 < (number := float(text)) < float("inf"):
        raise ValueError(text)
    return number


def _serve(arguments: argparse.Namespace) -> None:
    from streamlit.web.cli import main as streamlit

    settings = {"address": arguments.address, "port": arguments.port}
    flags = [f"--server.{name}={value}" for name, value in settings.items() if value is not None]
    streamlit(["run", str(Path(__file__).with_name("main.py")), *flags])


def _train(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output or Path("trained", arguments.name)
    # A run resumes only from a checkpoint of the same recipe.
    recipe = f"{arguments.name} {arguments.corpus and arguments.corpus.resolve()} {arguments.scale}"
    checkpoint = output / f"{zlib.crc32(recipe.encode()):08x}.checkpoint"
    if arguments.name == "decanlp":
        from models.decanlp.train import train_adapter

        record = train_adapter(output, checkpoint, arguments.scale)
    elif arguments.corpus is None:
        raise InputError(
            f"{arguments.name} learns from general text. Give --corpus a folder of .txt files."
        )
    else:
        if arguments.name == "elmo":
            from models.elmo.train import pretrain
        else:
            from models.ulmfit.train import pretrain
        record = pretrain(arguments.corpus, output, checkpoint, arguments.scale)
    record.save(output)
    for finished in output.glob(f"{checkpoint.stem}*.checkpoint"):
        finished.unlink()
    print(f"{record.steps:,} steps took {record.seconds / 60:.0f} minutes. Saved in {output}.")


def _evaluate(arguments: argparse.Namespace) -> None:
    from app import reports

    if arguments.name == "decanlp":
        reports.decanlp(arguments.model, arguments.scale, arguments.reworded, arguments.record)
    else:
        {"elmo": reports.elmo, "ulmfit": reports.ulmfit}[arguments.name](arguments.record)


if __name__ == "__main__":
    main()
