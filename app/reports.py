"""What `transfer-lab evaluate` prints, and records for the lessons."""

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
