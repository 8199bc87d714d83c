"""`ensdep bench` must give each peer the problem that it gives ensdep."""

import numpy as np
import pytest

from ensdep.cli import latency


@pytest.mark.parametrize("name", latency.PEERS)
def test_peers_answer_as_ensdep_does(name):
    peer = latency.load_peer(name)
    if peer is None:
        pytest.skip(f"{name} is not installed: see tests/hosts/requirements.txt")
    scores = latency.random_batches(3, 7)[0]
    # With one clear root, peers that allow several, or choose among a few, must agree too.
    scores[:, :, 0] -= 20
    scores[:, 4, 0] += 20
    ours = {contender.decoder: contender for contender in latency.ours()}
    for contender in peer[1]:
        for given in [scores[0], scores] if contender.batches else [scores[0]]:
            answer, expected = contender.bind(given.copy())(), ours[contender.decoder].bind(given)()
            if name == "ufal.chu_liu_edmonds":
                answer = answer[0]
            if contender.decoder == "kbest_eisner":
                answer, expected = answer[0].T, expected[0]
            answer = np.asarray(answer.detach() if hasattr(answer, "detach") else answer)
            answer = answer.reshape(expected.shape)
            if expected.dtype.kind == "i":  # Peers differ in what they put at position 0.
                answer, expected = answer[..., 1:], expected[..., 1:]
            np.testing.assert_allclose(answer, expected, atol=1e-4)
