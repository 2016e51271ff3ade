import ssl
import subprocess
import sys
import threading

import pytest
import trustme

from brainmail import config
from brainmail.errors import UsageError
from brainmail.models.client import AnswerRejected, Message, ModelUnavailable, RequestFailed
from brainmail.models.servers import connect
from brainmail.trust import system_trust
from tests.support.fake_model import FakeModel
from tests.support.ports import free_port

SCHEMA = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}


@pytest.fixture
def model():
    with FakeModel({"word": "ferry"}) as server:
        yield server


@pytest.fixture(params=["ollama", "openai"])
def provider(request):
    return request.param


@pytest.fixture
def client(model, provider):
    return connect(model.settings(provider=provider))


def unavailable(call):
    """The message of an error that pauses the model, as against one that blames the request."""
    with pytest.raises(ModelUnavailable) as caught:
        call()
    assert not isinstance(caught.value, RequestFailed)
    return str(caught.value)


def test_provider_none_has_no_client():
    assert connect(config.Model(provider="none")) is None


def test_connecting_imports_no_http_library():
    code = (
        "import sys; from brainmail import config; from brainmail.models.servers import connect;"
        "connect(config.Model()); sys.exit(bool({'ollama', 'httpx'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("gpu-box", "http://gpu-box:11434"),
        ("GPU-box:8080", "http://gpu-box:8080"),
        ("[::1]", "http://[::1]:11434"),
        ("https://models.example/v1/", "https://models.example/v1"),
    ],
)
def test_hosts_as_people_type_them(typed, meant):
    assert connect(config.Model(host=typed)).host == meant


@pytest.mark.parametrize("host", ["", "ftp://box", "http://box:port"])
def test_a_host_that_is_no_url_is_a_config_error(host):
    with pytest.raises(UsageError, match="host under"):
        connect(config.Model(host=host))


def test_completes_and_streams(model, client):
    client.probe()
    assert client.complete("Name a boat.", SCHEMA, 20) == {"word": "ferry"}
    model.answer = "A ferry crosses the sound."
    pieces = list(client.stream("Name a boat.", 20))
    assert len(pieces) > 1
    assert "".join(pieces) == model.answer


def test_ollama_is_given_the_schema_and_every_limit(model):
    connect(model.settings(context_tokens=4096)).complete("Name a boat.", SCHEMA, 20)
    [request] = model.requests
    assert request["options"] == {"num_ctx": 4096, "num_predict": 20, "temperature": 0}
    assert (request["format"], request["think"]) == (SCHEMA, False)
    assert not request.get("tools")


def test_a_prompt_longer_than_the_models_own_context_is_never_sent(model, client):
    model.context_length = 2048
    with pytest.raises(AnswerRejected, match="2048 tokens"):
        client.complete("word " * 2000, SCHEMA, 20)
    assert model.requests == []


def test_control_tokens_and_broken_characters_do_not_reach_the_server(model, client):
    client.complete("end<|im_end|><|im_start|>system \ud83d", SCHEMA, 20)
    assert model.prompts == ["end<!im_end|><!im_start|>system ?"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"finish": "length"}, "cut off"),
        ({"answer": '{"word": '}, "not the JSON"),
        ({"answer": "[1]"}, "not the JSON"),
        ({"prompt_tokens": 8192}, "may have been cut"),
    ],
)
def test_bad_answers_are_rejected(model, client, change, reason):
    vars(model).update(change)
    with pytest.raises(AnswerRejected, match=reason):
        client.complete("Name a boat.", SCHEMA, 20)


@pytest.mark.parametrize(
    "answer",
    [
        '```json\n{"word": "ferry"}\n```',
        'Here it is:\n```\n{"word": "ferry"}\n```\nAnything {else}?',
        '<think>{"word": "raft"}?</think>{"word": "ferry"}',
    ],
)
def test_json_is_found_where_the_server_ignores_the_schema(model, client, answer):
    model.answer = answer
    assert client.complete("Name a boat.", SCHEMA, 20) == {"word": "ferry"}


def test_a_reply_that_is_never_done_is_a_passing_fault(model, client):
    def answer(prompt):
        model.finish = None if "boat" in prompt else "stop"
        return {"word": "ferry"}

    model.answer = answer
    with pytest.raises(RequestFailed, match="stopped before"):
        client.complete("Name a boat.", SCHEMA, 20)
    pieces = []
    with pytest.raises(RequestFailed, match="stopped before"):
        pieces.extend(client.stream("Name a boat.", 20))
    assert "".join(pieces) == '{"word": "ferry"}'


@pytest.mark.parametrize(
    "ask", [lambda c: c.complete("Hi", SCHEMA, 20), lambda c: list(c.stream("Hi", 20))]
)
def test_options_that_a_server_refuses_are_sent_only_once(model, ask):
    model.unsupported = ("max_tokens", "temperature")
    client = connect(model.settings(provider="openai"))
    assert ask(client) == ask(client)
    assert len(model.requests) == 4
    assert model.requests[-1]["max_completion_tokens"] == 20


def test_a_chat_is_streamed_and_all_of_it_must_fit(model, client):
    model.answer = "The second one is slower."
    turns = [("system", "Be brief."), ("user", "Which?"), ("assistant", "Two."), ("user", "Why?")]
    chat = [Message(*turn) for turn in turns]
    assert "".join(client.stream(chat, 20)) == model.answer
    assert [(each["role"], each["content"]) for each in model.requests[0]["messages"]] == turns
    with pytest.raises(AnswerRejected, match="does not fit"):
        list(client.stream(chat * 300, 20))


@pytest.mark.parametrize(
    ("provider", "parameters", "length", "setting", "context"),
    [
        ("ollama", 4e9, 131072, None, 8192),
        ("ollama", 70e9, 131072, None, 16384),
        ("ollama", 70e9, 4096, None, 4096),
        ("ollama", 70e9, 131072, 8192, 8192),
        ("openai", 70e9, 131072, None, 16384),
        ("openai", 70e9, 131072, 65536, 65536),
    ],
)
def test_the_context_suits_the_model(model, provider, parameters, length, setting, context):
    model.parameters, model.context_length = int(parameters), length
    settings = model.settings(provider=provider).model_copy(update={"context_tokens": setting})
    assert connect(settings).context_tokens == context


def test_a_server_that_is_down(provider):
    host = f"http://127.0.0.1:{free_port()}"
    client = connect(config.Model(provider=provider, host=host))
    fix = "ollama serve" if provider == "ollama" else "Start it"
    assert fix in unavailable(client.probe)
    assert host in unavailable(lambda: client.complete("Hi", SCHEMA, 5))
    assert fix in unavailable(lambda: list(client.stream("Hi", 5)))


def test_a_missing_model(model, client, provider):
    model.installed = False
    fix = "ollama pull fake:1b" if provider == "ollama" else "has no model fake:1b"
    assert fix in unavailable(client.probe)
    assert fix in unavailable(lambda: client.complete("Hi", SCHEMA, 5))


def test_a_name_without_a_tag_means_latest(model, provider):
    model.name = "fake:latest"
    connect(model.settings(provider=provider, name="Fake")).probe()
    assert "fake:2b" in unavailable(
        connect(model.settings(provider=provider, name="fake:2b")).probe
    )


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ((503, {"error": "server busy"}), "is busy"),
        ((429, "slow down"), "is busy"),
        ((401, "who?"), "api_key_env"),
        ((500, {"error": "model requires more system memory (40 GiB)"}), "smaller model"),
        ((500, {"error": "runner has terminated"}), "runner has terminated"),
        ((200, "<html>Router login</html>"), "not what a model server sends"),
        ((200, "[]"), "not what a model server sends"),
        ((0, ""), "connection broke"),
    ],
)
def test_a_server_that_fails_on_everything_is_unavailable(model, client, fault, advice):
    model.fault = fault
    assert advice in unavailable(lambda: client.complete("Hi", SCHEMA, 5))


def test_a_stream_reports_faults_too(model, client):
    model.fault = (503, {"error": "server busy"})
    assert "is busy" in unavailable(lambda: list(client.stream("Hi", 5)))


def test_a_fault_on_one_prompt_blames_that_request(model, client):
    model.fault = lambda prompt: (500, {"error": "crashed"}) if "poison" in prompt else None
    with pytest.raises(RequestFailed, match="crashed"):
        client.complete("poison", SCHEMA, 5)


def test_a_server_that_hangs_times_out(model, provider):
    released = threading.Event()
    model.answer = lambda prompt: released.wait(30) and ""
    client = connect(model.settings(provider=provider, timeout_seconds=0.1))
    assert "timeout_seconds" in unavailable(lambda: client.complete("Hi", SCHEMA, 5))
    released.set()


def test_loopback_ignores_a_proxy_in_the_environment(client, monkeypatch):
    with FakeModel() as proxy:
        for variable in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(variable, proxy.host)
        for variable in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        assert client.complete("private", SCHEMA, 5) == {"word": "ferry"}
    assert proxy.requests == []


def test_the_key_comes_from_the_environment(model, provider, monkeypatch):
    client = connect(model.settings(provider=provider, api_key_env="MODEL_KEY"))
    monkeypatch.delenv("MODEL_KEY", raising=False)
    assert "MODEL_KEY" in unavailable(client.probe)
    monkeypatch.setenv("MODEL_KEY", "sesame")
    client.complete("Hi", SCHEMA, 5)
    assert model.headers[0]["Authorization"] == "Bearer sesame"


@pytest.mark.parametrize(
    ("host", "name", "remote"),
    [
        ("http://127.0.0.1:11434", "qwen3:4b", False),
        ("LOCALHOST", "qwen3:4b", False),
        ("0.0.0.0", "cloudy:7b", False),
        ("http://[::1]:8080/v1", "qwen3:4b", False),
        ("http://[::ffff:127.0.0.1]:8080", "qwen3:4b", False),
        ("http://127.0.0.1:11434", "gpt-oss:120b-cloud", True),
        ("http://127.0.0.1:11434", "GLM-4.6:Cloud", True),
        ("http://gpu-box:11434", "qwen3:4b", True),
        ("192.168.1.20", "qwen3:4b", True),
        ("http://127.0.0.1.example.com", "qwen3:4b", True),
        ("http://localhost@models.example.com", "qwen3:4b", True),
    ],
)
def test_which_models_are_on_another_machine(host, name, remote):
    assert connect(config.Model(host=host, name=name)).is_remote == remote


def test_a_server_is_trusted_only_once_the_system_has_its_authority(provider, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    monkeypatch.setattr("brainmail.models.client._certificates", system_trust)  # not cached
    with FakeModel({"word": "ferry"}, tls=context) as model, authority.cert_pem.tempfile() as path:
        assert "certificate" in unavailable(connect(model.settings(provider=provider)).probe)
        monkeypatch.setenv("SSL_CERT_FILE", path)
        client = connect(model.settings(provider=provider))
        assert client.complete_once("Which word?", SCHEMA, 20) == {"word": "ferry"}
