"""The model tier against a real Ollama. SmolLM2-135M tests plumbing and guards, not quality."""

import ollama
import pytest

import brainmail
from brainmail import config
from brainmail.models.checks import checked_prose
from brainmail.models.client import AnswerRejected, ModelUnavailable
from brainmail.models.context import estimate_tokens
from brainmail.models.servers import connect
from brainmail.text.sentences import is_finished, sentences
from tests.support.articles import page
from tests.support.model_texts import BEES, FERRY, RAILWAY
from tests.support.ollama import TINY_MODEL, tiny_ollama

# The same for both APIs, so that the model is loaded once.
CONTEXT = 2048
YES_OR_NO = {
    "type": "object",
    "properties": {"answer": {"enum": ["yes", "no"]}},
    "required": ["answer"],
}


@pytest.fixture(scope="module")
def host():
    with tiny_ollama(OLLAMA_CONTEXT_LENGTH=str(CONTEXT)) as url:
        yield url


def client_for(host, provider, **changes):
    settings = {"host": host, "provider": provider, "name": TINY_MODEL, "context_tokens": CONTEXT}
    return connect(config.Model(**settings | changes))


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_a_saved_link_gets_the_models_answers(home, web, host, provider):
    home.configure(model=client_for(host, provider).settings.model_dump(exclude_none=True))
    web.serve("/ferry", page("A new boat", [FERRY]))
    with brainmail.open(home.path) as brain:
        brain.add(web.url("/ferry"))
        brain.process()
        [item] = brain.items()
        summary, topics = (e for e in brain.timeline.entries() if e.author.startswith("model_"))
    assert summary.content["model"] == topics.content["model"] == TINY_MODEL
    assert summary.kind in ("summary", "rejected") and topics.kind in ("topics", "rejected")
    assert "JSON" not in summary.text("reason") + topics.text("reason")
    assert item.summary_by == (TINY_MODEL if summary.kind == "summary" else "built-in")
    assert item.state == "ready" and "ferry" in item.summary


def test_what_the_model_makes_up_is_rejected(host):
    client = client_for(host, "ollama")
    invention = "".join(client.stream("Tell the history of the island of Skarvoy.", 45))
    whole_sentences = " ".join(filter(is_finished, sentences(invention)))
    with pytest.raises(AnswerRejected, match=r"something else|not in the text"):
        checked_prose(whole_sentences, FERRY, 80)


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_schemas_limits_and_streams(host, provider):
    client = client_for(host, provider)
    client.probe()
    assert client.complete("Is water wet?", YES_OR_NO, 30)["answer"] in ("yes", "no")
    with pytest.raises(AnswerRejected, match="cut off"):
        client.complete("Is water wet?", YES_OR_NO, 2)
    assert 1 < len(list(client.stream("Tell a story.", 6))) <= 6


@pytest.mark.parametrize(("provider", "fix"), [("ollama", "ollama pull"), ("openai", "no model")])
def test_a_missing_model(host, provider, fix):
    client = client_for(host, provider, name="absent:1b")
    for call in (client.probe, lambda: client.complete("Hello", YES_OR_NO, 5)):
        with pytest.raises(ModelUnavailable, match=f"{fix} absent:1b"):
            call()


def test_the_context_is_no_larger_than_the_server_will_give(host):
    assert client_for(host, "openai", context_tokens=8192).context_tokens == CONTEXT
    assert client_for(host, "ollama", context_tokens=100_000).context_tokens == 8192


@pytest.mark.parametrize(
    "text",
    [FERRY[:150], BEES[:150], RAILWAY[:30], "3.14159, 27182 81828", "x=[f(i)**2]\n\t\ty;"],
    ids=["English", "German", "Japanese", "numbers", "code"],
)
def test_the_token_estimate_errs_high(host, text):
    options = {"num_ctx": CONTEXT, "num_predict": 1}
    with ollama.Client(host, trust_env=False) as server:
        counted = server.generate(TINY_MODEL, text, raw=True, options=options).prompt_eval_count
    assert counted <= estimate_tokens(text) <= 2.5 * counted


def test_plain_english_is_not_counted_much_longer_than_it_is(host):
    options = {"num_ctx": CONTEXT, "num_predict": 1}
    with ollama.Client(host, trust_env=False) as server:
        counted = server.generate(TINY_MODEL, FERRY, raw=True, options=options).prompt_eval_count
    assert counted <= estimate_tokens(FERRY) <= 1.3 * counted
