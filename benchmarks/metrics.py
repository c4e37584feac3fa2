"""Checks the scores in what `trainer/run eval --dump` wrote against sacreBLEU, NLTK and rouge-score."""

import argparse
import json
import sys
from pathlib import Path
from types import SimpleNamespace

from nltk.stem.snowball import EnglishStemmer
from nltk.translate.meteor_score import single_meteor_score
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import BLEU

NO_SYNONYMS = SimpleNamespace(synsets=lambda _word: [])
ROUGE = RougeScorer(["rouge1", "rougeL"], tokenizer=SimpleNamespace(tokenize=str.split))
SMOOTHED = [BLEU(tokenize="none", smooth_method="add-k", max_ngram_order=n, effective_order=True) for n in (1, 2, 3, 4)]
BETA = 1.2


def published_scores(guess: str, reference: str) -> dict[str, float]:
    rouge = ROUGE.score(reference, guess)
    words, common = rouge["rouge1"], rouge["rougeL"]
    weighted = common.recall + BETA**2 * common.precision
    meteor = single_meteor_score(reference.split(), guess.split(), stemmer=EnglishStemmer(), wordnet=NO_SYNONYMS)
    return {f"BLEU-{bleu.max_ngram_order}": bleu.sentence_score(guess, [reference]).score for bleu in SMOOTHED} | {
        "ROUGE-L": 100 * (1 + BETA**2) * common.precision * common.recall / weighted if weighted else 0,
        "METEOR": 100 * meteor,
        "Precision": 100 * words.precision,
        "Recall": 100 * words.recall,
        "F1": 100 * words.fmeasure,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    slots = [slot for line in parser.parse_args().dump.read_text().splitlines() for slot in json.loads(line)["slots"]]
    pairs = [[" ".join(words) for words in slot["words"]] for slot in slots]
    theirs = [published_scores(*pair) for pair in pairs]
    differing = {
        name: sum(abs(slot["scores"][name] - other[name]) > 1e-6 for slot, other in zip(slots, theirs, strict=True))
        for name in theirs[0]
    }
    print(f"Of {len(slots)} sentences, these many differ: {differing}")

    guesses, references = zip(*(pair for pair, slot in zip(pairs, slots, strict=True) if not slot["slot"]), strict=True)
    for order in (1, 2, 3, 4):
        bleu = BLEU(tokenize="none", smooth_method="none", max_ngram_order=order).corpus_score(guesses, [references])
        print(f"`eval` should have printed a corpus BLEU-{order} of {bleu.score:.2f} for the summaries")
    sys.exit(any(differing.values()))


if __name__ == "__main__":
    main()
