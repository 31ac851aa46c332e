"""Run the plan's unfinished rows, then write its tables. Several copies may run at once."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.study.plan import Plan
from benchmarks.study.plot import write_plot
from benchmarks.study.results import Results
from benchmarks.study.tables import check_columns, write_tables
from nutgraf.cli.console import report_error
from nutgraf.errors import NutgrafError

HERE = Path(__file__).parent


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.study", description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="with none, only write the tables")
    parser.add_argument("--work", type=Path, default=Path("runs/study"), help="models and caches")
    parser.add_argument("--results", type=Path, default=HERE / "results")
    parser.add_argument("--plan", type=Path, default=HERE / "plan.toml")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="ROW", help="names or globs")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args(arguments)
    if options.threads < 1:
        parser.error("--threads must be 1 or more")
    try:
        plan = Plan.read(options.plan)
        check_columns(plan)
        rows, results, failed = plan.matching(options.only), Results(options.results), []
        if options.data:
            from benchmarks.study.runner import Runner

            failed = Runner(plan, options.data, options.work, results, options.threads).run(rows)
        finished = {name: found for name, row in plan.rows.items() if (found := results.get(row))}
        has_plot = write_plot(plan, finished, results)
        print(write_tables(plan, finished, results, has_plot))
        if failed:
            raise NutgrafError(f"{', '.join(failed)} failed: the same command tries again")
    except KeyboardInterrupt:
        return 130
    except (NutgrafError, OSError) as error:
        report_error(error)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
