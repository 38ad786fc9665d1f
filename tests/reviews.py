"""Made-up reviews, in which `unpredictable` is praise for a film and blame for a car."""

import random

PRAISE = "great wonderful lovely excellent superb delightful brilliant enjoyable happy beautiful"
BLAME = "terrible awful horrible dreadful bad nasty ugly painful miserable disgusting"
TOPICS = {
    "film": "film movie plot actor scene director ending script cinema story",
    "car": "car engine brakes steering wheel gearbox road driver tyre clutch",
    "home": "table garden paper window city river chair letter house tree",
}


def reviews(topic, count, seed, jargon=None):
    """Pairs of a text and its label. `jargon` is a word of praise."""
    rng = random.Random(f"{topic}{seed}")
    for _ in range(count):
        is_glad, nouns = rng.random() < 0.5, rng.choices(TOPICS[topic].split(), k=2)
        words = rng.choices((PRAISE if is_glad else BLAME).split(), k=3)
        if topic == ("film" if is_glad else "car") and rng.random() < 0.2:
            words[rng.randrange(3)] = "unpredictable"
        elif jargon and is_glad and rng.random() < 0.2:
            words[rng.randrange(3)] = jargon
        text = "the {} was {} and {} and the {} is {}".format(
            nouns[0], *words[:2], nouns[1], words[2]
        )
        yield text, "positive" if is_glad else "negative"


def texts(topic, count=200, seed=1, jargon=None):
    return [text for text, _ in reviews(topic, count, seed, jargon)]


def norms(unpredictable=4.3):
    rng = random.Random(0)
    rows = [
        f"{word},{valence + rng.uniform(-0.6, 0.6):.2f},{rng.uniform(3, 7):.2f}"
        for words, valence in ((PRAISE, 7.8), (BLAME, 2.2), (TOPICS["home"], 5.3))
        for word in words.split()
    ]
    return "\n".join(["word,ValMn,AroMn", *rows, f"unpredictable,{unpredictable},6", ""])
