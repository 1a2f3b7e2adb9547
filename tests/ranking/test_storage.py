import io

import numpy as np
import pytest

from ranking.features import Features, featurize
from ranking.problem import Scheme
from ranking.scores import Scores
from ranking.shards import Shard
from ranking.storage import load, save
from ranking.suggestions import Suggestions


def stored(value):
    file = io.BytesIO()
    save(value, file)
    file.seek(0)
    return file


def test_nested_values_come_back_the_same():
    shard = Shard(featurize(["a b", ""]), None, (Suggestions.of([{1: 0.25}, None], Scheme(("a", "b"))),))
    again = load(Shard, stored(shard))
    assert again.embeddings is None
    assert (again.features.words != shard.features.words).nnz == 0
    assert again.sources[0].chances.toarray().tolist() == [[0, 0.25], [0, 0]]
    assert again.sources[0].given.tolist() == [True, False]


def test_a_file_of_another_kind_is_refused():
    with pytest.raises(ValueError, match="does not hold a Scores"):
        load(Scores, stored(featurize(["a"])))


def test_objects_are_never_pickled():
    with pytest.raises(ValueError, match="pickle"):
        stored(Shard(featurize([]), np.array([object()])))
    file = io.BytesIO()
    np.savez(file, layout=np.array([object()]))
    file.seek(0)
    with pytest.raises(ValueError, match="pickle"):
        load(Features, file)
