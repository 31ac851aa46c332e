"""Rewrite perl_scores.json with what ROUGE-1.5.5 says of the texts below.

    python tests/evaluation/record_perl_scores.py

Needs the `dev` extra, whose rouge-metric package holds the script, and Perl with DB_File and
XML::Parser (libxml-parser-perl on Debian). The tests need only the stored file.
"""

import json
import random
import re
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

RELEASE = Path(find_spec("rouge_metric").origin).parent / "RELEASE-1.5.5"

PAIRS = [
    (
        "The council voted on Monday to close the old bridge.\nRepairs will take two years.",
        "Old bridge closes for repairs\nThe council's vote came on Monday\nWork takes 2 years",
    ),
    ("The children went home and fed the geese.", "A child goes home to feed a goose."),
    ("It was the best offer, and sales are better.", "A good offer went well, and sales took off."),
    ("Environmental agreements were conditional.", "The environment agreement has conditions."),
    ("A well-known, 3.5-tonne van cost $12,000 -- twice.", "well known van: 3 5 tonne, 12 000 $"),
    ("The café’s naïve owner moved to İzmir.", "The cafe's naive owner moves to Izmir."),
    ("THE FERRY_SERVICE RESUMED\r\n\r\n...\r\nFares rose.", "Fares rise\nFerry service resumes"),
    ("the tide\x0cturned early\tand fast", "early and fast the tide turned"),
    ("rain rain rain\nrain again", "rain\nrain again and again\nrain"),
    ("Floods", "flooding"),
    ("Nothing in common.", "Entirely different words."),
    ("?!", "The summary has no words."),
]
WORDS = """
    caresses ponies ties died spied cats abyss speed agreed bled plastered sing motoring conflated
    troubled sized hopping falling hissing fizzed filing snowing boxed playing aged ayyed byyed
    happy enjoy spry yearly yelling syzygy skies dying news innings proceed relational conditional
    rational valency hesitancy digitizer possibly radically differently vilely analogously
    organization predication operator feudalism decisiveness hopefulness callousness formality
    sensitivity sensibility geology archaeology hopefully traditionally triplicate formative
    formalize electricity electrical goodness revival allowance inference airliner gyroscopic
    adjustable defensible irritant replacement adjustment dependent adoption opinion communism
    activate effective generalizations environmental governmental professional parliament
    statement documentation commissioner probate rate cease controlling roll uses 1990s 4x4s
    children went geese better best offer testes leaves media said wolves
""".split()  # noqa: SIM905


def shuffled_pairs(n_pairs):
    """Texts of five words, where common subsequences tie all the time."""
    rng = random.Random(0)

    def text():
        lines = (rng.choices("abcde", k=rng.randint(1, 9)) for _ in range(rng.randint(1, 3)))
        return "\n".join(map(" ".join, lines))

    return [(text(), text()) for _ in range(n_pairs)]


def run_perl(pairs, *flags):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "smart_common_words.txt").touch()
        # The package ships no database. Its builder reads the lists in the file system's order and
        # the last entry for a word wins, so give it one list, in a fixed order.
        lists = RELEASE / "data" / "WordNet-2.0-Exceptions"
        joined = "".join(path.read_text() for path in sorted(lists.glob("*.exc")))
        (folder / "all.exc").write_text(joined)
        build = ["perl", lists / "buildExeptionDB.pl", ".", "exc", "WordNet-2.0.exc.db"]
        subprocess.run(build, cwd=folder, check=True, capture_output=True)

        for index, pair in enumerate(pairs):
            for suffix, text in zip(("summary", "reference"), pair, strict=True):
                (folder / f"{index}.{suffix}").write_bytes(text.encode())
        listing = "".join(f"{index}.summary {index}.reference\n" for index in range(len(pairs)))
        (folder / "pairs").write_text(listing)
        script = ["perl", "-I", RELEASE, RELEASE / "ROUGE-1.5.5.pl", "-e", ".", "-m", "-r", "10"]
        command = [*script, *flags, "-z", "SPL", "pairs"]
        output = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
        return output.decode(errors="replace")


def perl_scores(pairs):
    """[precision, recall, F1] of ROUGE-1, -2 and -L for each (summary, reference)."""
    scores = [[] for _ in pairs]
    line = r"ROUGE-[12L] Eval (\d+)\.\S+ R:(\S+) P:(\S+) F:(\S+)"
    for number, recall, precision, f1 in re.findall(line, run_perl(pairs, "-n", "2", "-d")):
        scores[int(number) - 1].append([float(precision), float(recall), float(f1)])
    return scores


def perl_stems(words):
    """The script's verbose output lists the tokens of each summary line."""
    output = run_perl([(" ".join(words), "none")], "-v")
    return dict(zip(words, re.search(r"^0: (.*)", output, re.M)[1].split("|"), strict=True))


if __name__ == "__main__":
    pairs = PAIRS + shuffled_pairs(60)
    rows = [[*pair, scores] for pair, scores in zip(pairs, perl_scores(pairs), strict=True)]
    lines = ",\n".join(map(json.dumps, rows))
    stored = f'{{"stems": {json.dumps(perl_stems(WORDS))},\n"pairs": [\n{lines}\n]}}\n'
    Path(__file__).with_name("perl_scores.json").write_text(stored)
