"""A call's tries, against a client that is played by hand."""

from concurrent.futures import Future

from egomas_ros.nodes.common.calls import Call, Failure, complete


class Client:
    def __init__(self):
        self.ready, self.sent, self.removed, self.now = True, [], [], 1.0

    def service_is_ready(self):
        return self.ready

    def call_async(self, request):
        self.sent.append(Future())
        return self.sent[-1]

    def remove_pending_request(self, future):
        self.removed.append(future)

    def call(self, **more):
        return Call(self, "request", 10, clock=lambda: self.now, **more)


def test_a_late_response_to_an_earlier_try_counts():
    client = Client()
    call = client.call(tries=3)
    assert not (call.step() or call.step()) and len(client.sent) == 1
    client.now += 11
    assert not call.step() and len(client.sent) == 2
    client.sent[0].set_result("response")
    assert call.step() and (call.response, call.failure) == ("response", None)
    assert set(client.removed) == set(client.sent)


def test_it_gives_up_after_its_tries_and_leaves_nothing_pending():
    client = Client()
    call = client.call(tries=2)
    while not call.step():
        client.now += 11
    assert (call.failure, len(client.sent), len(client.removed)) == (Failure.NO_REPLY, 2, 2)


def test_a_service_that_never_came_is_told_from_one_that_went():
    client = Client()
    early, late = client.call(), client.call()
    early.step()
    client.ready = False
    complete([early, late])
    assert (early.failure, late.failure) == (Failure.GONE, Failure.NOT_FOUND)


def test_a_service_that_comes_back_is_asked_again_at_once():
    client = Client()
    call = client.call(tries=2, find=3600)
    for client.ready in (True, False, True):
        assert not call.step()
    assert len(client.sent) == 2
