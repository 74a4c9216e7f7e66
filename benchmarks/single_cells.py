"""Memory and time of an audit of sparse single cells: `python -m benchmarks.single_cells FOLDER`."""

import json
import os
import subprocess
import sys
from multiprocessing import Process
from pathlib import Path

import anndata
import click
import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.publish import markdown, publish

DONORS, CELL_TYPES, FILLED = 40, 8, 0.05
BIN = Path(sys.executable).parent


def write_cells(path: Path, cells: int, genes: int) -> None:
    """Each donor and each cell type has its own rates. Disease raises those of one gene in fifty."""
    rng = np.random.default_rng(0)
    usual, sick = rng.lognormal(0, 1, genes), 1 + 0.6 * (rng.random(genes) < 0.02)
    donors, types = rng.lognormal(0, 0.2, (DONORS, genes)), rng.lognormal(0, 0.5, (CELL_TYPES, genes))
    each, blocks = cells // (DONORS * CELL_TYPES) + 1, []
    for donor, kind in np.ndindex(DONORS, CELL_TYPES):
        rates = usual * donors[donor] * types[kind] * sick ** (donor % 2)
        seen = rng.random((each, genes), dtype=np.float32) < FILLED * rates / rates.mean()
        blocks.append(sparse.csr_matrix(seen, dtype=np.float32))
    order = rng.permutation(each * len(blocks))[:cells]
    X, donor = sparse.vstack(blocks, format="csr")[order], order // (each * CELL_TYPES)
    X.data += rng.integers(3, size=X.nnz, dtype=np.int8)
    columns = {"donor": [f"D{each}" for each in donor], "disease": np.where(donor % 2, "case", "control")}
    obs = pd.DataFrame(columns, pd.Index([f"cell{n}" for n in range(cells)], dtype=object), dtype=object)
    var = pd.DataFrame(index=pd.Index([f"gene{n}" for n in range(genes)], dtype=object))
    anndata.AnnData(X, obs, var).write_h5ad(path, convert_strings_to_categoricals=False)


def run(*line: object, folder: Path) -> tuple[float, float]:
    """The CPU seconds of a command, and the GB of its largest process."""
    process = subprocess.Popen([str(word) for word in line], cwd=folder)
    usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--cells", default=50_000, show_default=True)
@click.option("--genes", default=20_000, show_default=True)
@click.option("--publish", "publishing", is_flag=True, help="Write the table into docs/matrix.md.")
def main(folder: Path, cells: int, genes: int, publishing: bool) -> None:
    folder.mkdir(parents=True)
    writer = Process(
        target=write_cells, args=(folder / "cells.h5ad", cells, genes)
    )  # its memory is not counted
    writer.start()
    writer.join()
    rows = []
    for study, options in {"undeclared": [], "declared": ["--group", "donor"]}.items():
        new = [BIN / "unfooled", "new", study, "--matrix", "cells.h5ad", "--target", "disease", *options]
        target = ["confirm"] if options else []
        made, ran = run(*new, folder=folder), run(BIN / "snakemake", "-c1", *target, folder=folder / study)
        verdict = json.loads((folder / study / "results" / "audit.json").read_text())["verdict"]["outcome"]
        rows.append(
            [study.capitalize(), f"`{verdict}`", f"{max(made[1], ran[1]):.1f}", f"{made[0] + ran[0]:.0f}"]
        )
    table = markdown(["The donor", "Verdict", "Largest process, GB", "CPU seconds"], rows)
    click.echo(table)
    if publishing:
        size = f"{cells:,} cells by {genes:,} genes, {FILLED:.0%} filled, from {DONORS} donors"
        publish("matrix.md", "memory", f"On {size}:\n\n{table}")


if __name__ == "__main__":
    main()
