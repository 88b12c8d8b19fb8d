"""What `transfer-lab evaluate` prints, and records for the lessons."""

from typing import Any

from models.training.records import record


def decanlp(model: str, scale: float, reworded: bool, keep: bool) -> None:
    from models.decanlp.evaluate import scores
    from models.decanlp.tasks import TASKS

    results, cases = {}, {}
    for name, score, count in scores(model, scale, reword=reworded):
        results[name], cases[name] = round(score, 1), count
        aside = "" if name in TASKS else ", held aside"
        print(f"{name:10} {score:5.1f}  ({count} cases{aside})", flush=True)
    total = round(sum(results[name] for name in TASKS), 1)
    print(f"{'decaScore':10} {total:5.1f}")
    if keep:
        flags = f"--model {model}" + " --reworded" * reworded + f" --scale {scale:g}" * (scale != 1)
        record(
            f"decanlp-{model}" + "-reworded" * reworded,
            f"transfer-lab evaluate decanlp {flags}",
            {"scores": results, "cases": cases, "decaScore": total},
        )


def elmo(keep: bool) -> None:
    import torch

    from models.data.annotated import parts_of_speech, word_senses
    from models.elmo import encoder
    from models.elmo.network import Elmo
    from models.elmo.options import Options
    from models.probes import layers, tagging

    torch.manual_seed(0)
    encoders = {
        "elmo": layers.elmo_encoder(encoder()),
        "untrained": layers.elmo_encoder(Elmo(Options()).requires_grad_(False)),
        "bert": layers.transformer_encoder("bert"),
        "gpt": layers.transformer_encoder("gpt"),
    }
    tasks = {
        "word sense": (word_senses, layers.sense_score),
        "part of speech": (parts_of_speech, layers.tagging_score),
    }
    results: dict[str, Any] = {"mixes": {}, **{task: {} for task in tasks}}
    for name, encode in encoders.items():
        for task, (read, score) in tasks.items():
            train, test = (
                layers.features(read("train"), encode),
                layers.features(read("test"), encode),
            )
            depth = train.vectors.shape[1]
            probed = range(0, depth, 3 if depth > 3 else 1)  # every third of a Transformer's layers
            results[task][name] = {layer: round(score(train, test, layer), 1) for layer in probed}
            print(f"{task:15} {name:10} by layer: {results[task][name]}", flush=True)
            if name != "elmo":
                continue
            results["mixes"][task] = [round(share, 3) for share in tagging.learnt_mix(train)]
            print(f"{task:15} learnt mix: {results['mixes'][task]}", flush=True)
            if task == "part of speech":
                results["tagger"] = tagging.accuracy_by_labels(train, test)
                print(f"tagger by labelled sentences, three seeds: {results['tagger']}", flush=True)
    if keep:
        record("elmo", "transfer-lab evaluate elmo", results)


def ulmfit(keep: bool) -> None:
    from models.ulmfit.evaluate import measure

    results = measure(lambda line: print(line, flush=True), everything=keep)
    if keep:
        record("ulmfit", "transfer-lab evaluate ulmfit --record", results)
