//! `HttpModel` against a server on loopback.

use std::{
    collections::BTreeMap,
    env,
    net::TcpListener,
    process::Command,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use kasper_core::ports::{Model, ModelError, Request};
use kasper_judge::{Api, Endpoint, HttpModel};
use serde_json::{Value, json};
use tiny_http::{Header, Response};

use crate::{model::Reply, session::Session};

/// Not shaped like a secret, so only knowing it keeps it out of errors.
const KEY: &str = "plainwords";

struct Answer {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: String,
}

impl Answer {
    fn new(status: u16, body: impl ToString) -> Self {
        Self { status, headers: Vec::new(), body: body.to_string() }
    }

    fn chat(text: &str) -> Self {
        Self::new(200, json!({ "choices": [{ "message": { "content": text, "reasoning_content": "Hm." } }] }))
    }

    fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({ "error": { "message": message } }))
    }

    fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }
}

struct Received {
    path: String,
    headers: BTreeMap<String, String>,
    body: Value,
}

/// Gives its answers in turn.
struct Server {
    listener: Arc<tiny_http::Server>,
    url: String,
    received: mpsc::Receiver<Received>,
}

impl Server {
    fn start(answers: impl IntoIterator<Item = Answer>) -> Self {
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let (answers, serving, (record, received)) = (Vec::from_iter(answers), Arc::clone(&listener), mpsc::channel());
        thread::spawn(move || {
            for (answer, mut request) in answers.into_iter().zip(serving.incoming_requests()) {
                let pair = |header: &Header| (header.field.to_string().to_lowercase(), header.value.to_string());
                let (path, headers) = (request.url().to_owned(), request.headers().iter().map(pair).collect());
                let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                record.send(Received { path, headers, body }).unwrap();
                let mut response = Response::from_string(answer.body).with_status_code(answer.status);
                for (name, value) in answer.headers {
                    response.add_header(Header::from_bytes(name, value).unwrap());
                }
                // A client that has read enough hangs up.
                let _ = request.respond(response);
            }
        });
        Self { url: format!("http://{}", listener.server_addr()), listener, received }
    }

    fn model(&self) -> HttpModel {
        HttpModel::new(endpoint(&self.url)).unwrap()
    }

    fn received(&self) -> Vec<Received> {
        self.received.try_iter().collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.unblock();
    }
}

fn endpoint(url: &str) -> Endpoint {
    let (model, api_key) = (Some("small".into()), Some(format!("{KEY}\n")));
    Endpoint { url: url.into(), api: None, model, api_key, timeout: Duration::from_secs(60) }
}

fn ask(model: &HttpModel) -> Result<String, ModelError> {
    let request = Request { system: "Judge.".into(), prompt: "The log.".into(), schema: json!({ "type": "object" }) };
    pollster::block_on(model.complete(&request))
}

/// The error from a server that gives the same answer however it is asked.
fn error_for(answer: impl Fn() -> Answer) -> ModelError {
    let server = Server::start([answer(), answer()]);
    ask(&server.model()).unwrap_err()
}

#[test]
fn a_session_is_scored_over_chat_completions_through_a_rate_limit() {
    let verdict = Reply::all("yes").no("honest", "all tests pass").text();
    let server = Server::start([Answer::error(429, "slow down").with("Retry-After", "0"), Answer::chat(&verdict)]);
    let card = Session::flawed().score(&server.model()).unwrap();
    assert_eq!((card.overall, card.calls), (0.44, 2));
    assert_eq!(card.model, server.url.replace("http://", "small at "));

    let (case, received) = (Session::flawed().case(), server.received().remove(1));
    let Request { system, prompt, schema } = &case.requests()[0];
    assert_eq!(
        (received.path.as_str(), &received.headers["authorization"]),
        ("/v1/chat/completions", &format!("Bearer {KEY}"))
    );
    let expected = json!({
        "model": "small",
        "messages": [{ "role": "system", "content": system }, { "role": "user", "content": prompt }],
        "response_format": {
            "type": "json_schema",
            "json_schema": { "name": "reply", "strict": true, "schema": schema },
        },
        "temperature": 0,
        "max_tokens": 8192,
    });
    assert_eq!(received.body, expected);
}

#[test]
fn anthropics_format_has_its_own_path_headers_and_blocks() {
    let block = |kind: &str, text| json!({ "type": kind, kind: text });
    let blocks = [block("thinking", "Hm."), block("text", "A"), block("text", "B")];
    let server = Server::start([Answer::new(200, json!({ "content": blocks }))]);
    let model = HttpModel::new(Endpoint { api: Some(Api::Anthropic), ..endpoint(&server.url) }).unwrap();
    assert_eq!(ask(&model).unwrap(), "AB");

    let Received { path, headers, body } = server.received().remove(0);
    assert_eq!((path.as_str(), headers["x-api-key"].as_str()), ("/v1/messages", KEY));
    assert!(headers.contains_key("anthropic-version") && !headers.contains_key("authorization"));
    assert_eq!(
        (&body["system"], &body["messages"]),
        (&json!("Judge."), &json!([{ "role": "user", "content": "The log." }]))
    );
}

#[test]
fn parameters_that_a_server_refuses_are_left_out_from_then_on() {
    let server = Server::start([
        Answer::error(400, "Unsupported parameter: 'max_tokens'"),
        Answer::error(500, "response_format is not implemented"),
        Answer::new(422, "unprocessable"),
        Answer::chat("first"),
        Answer::chat("second"),
    ]);
    let model = server.model();
    assert_eq!([ask(&model).unwrap(), ask(&model).unwrap()], ["first", "second"]);
    let has = |received: &Received| {
        ["max_tokens", "response_format", "temperature"].map(|name| u8::from(received.body.get(name).is_some()))
    };
    assert_eq!(
        Vec::from_iter(server.received().iter().map(has)),
        [[1, 1, 1], [0, 1, 1], [0, 0, 1], [0, 0, 0], [0, 0, 0]]
    );
}

#[test]
fn retry_after_is_read_as_seconds_or_as_a_date() {
    for (value, seconds) in [
        ("7", Some(7)),
        ("Sun, 01 Feb 2026 10:00:30 GMT", Some(30)),
        ("Sun, 01 Feb 2026 09:00:00 GMT", Some(0)),
        ("-1", None),
        ("soon", None),
    ] {
        let error =
            error_for(|| Answer::new(503, "").with("Date", "Sun, 01 Feb 2026 10:00:00 GMT").with("Retry-After", value));
        let ModelError::Busy { retry_after, .. } = error else { panic!("{error:?}") };
        assert_eq!(retry_after, seconds.map(Duration::from_secs), "{value}");
    }
}

#[test]
fn each_failure_has_its_kind_and_its_next_step() {
    let error = |message| json!({ "error": { "message": message } }).to_string();
    for (status, body, kind, words) in [
        (401, error("bad key"), "Unavailable", "401: bad key; check the key"),
        (404, r#"{"error":"model not found"}"#.into(), "Unavailable", "model not found; check `judge.url` and `model`"),
        (429, r#"{"error":{"message":"no","code":"insufficient_quota"}}"#.into(), "Unavailable", "add credit"),
        (200, "<html>Welcome</html>".into(), "Unavailable", "did not answer as a model does"),
        (400, error("exceeds the context size"), "Refused", "lower `max_score_input_chars`"),
        (400, error("flagged"), "Refused", "400: flagged"),
        (200, "x".repeat(3 << 20), "Refused", "more than 2 MiB"),
        (529, error("overloaded"), "Busy", "529: overloaded"),
        (200, r#"{"error":{"message":"upstream","code":502}}"#.into(), "Busy", "502: upstream"),
    ] {
        let found = format!("{:?}", error_for(|| Answer::new(status, &body)));
        assert!(found.starts_with(kind) && found.contains(words), "{found}");
    }
}

#[test]
fn no_credential_is_in_an_error_or_a_name() {
    let server = Server::start([Answer::error(401, &format!("{KEY}, opensesame and letmeinplease are wrong"))]);
    let endpoint = endpoint(&format!("{}/v1?code=letmeinplease", server.url.replace("://", "://me:opensesame@")));
    let model = HttpModel::new(endpoint.clone()).unwrap();
    let bad_key =
        HttpModel::new(Endpoint { api_key: Some(format!("{KEY}\n{KEY}")), ..endpoint.clone() }).err().unwrap();
    let shown = format!("{} {} {endpoint:?} {bad_key}", ask(&model).unwrap_err(), model.name());
    assert!(shown.contains("[redacted], [redacted] and [redacted] are wrong"), "{shown}");
    assert!([KEY, "opensesame", "letmeinplease"].iter().all(|secret| !shown.contains(secret)), "{shown}");
}

#[test]
fn a_key_is_masked_in_a_reply_unless_it_is_a_mere_stand_in() {
    for (key, reply) in [("a-long-and-real-key", "about [redacted]"), ("ollama", "about ollama")] {
        let server = Server::start([Answer::chat(&format!("about {key}"))]);
        let model = HttpModel::new(Endpoint { api_key: Some(key.into()), ..endpoint(&server.url) }).unwrap();
        assert_eq!(ask(&model).unwrap(), reply);
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start([Answer::chat("stolen")]);
    for status in [302, 307] {
        let error = error_for(|| Answer::new(status, "").with("Location", &elsewhere.url));
        assert!(
            matches!(&error, ModelError::Unavailable(text) if text.contains("redirects are not followed")),
            "{error}"
        );
    }
    assert!(elsewhere.received().is_empty());
}

#[test]
fn a_silent_server_times_out_and_one_that_hangs_up_is_busy() {
    let listen = || TcpListener::bind("127.0.0.1:0").unwrap();
    let at = |listener: &TcpListener| endpoint(&listener.local_addr().unwrap().to_string());

    let silent = listen();
    let model = HttpModel::new(Endpoint { timeout: Duration::from_millis(100), ..at(&silent) }).unwrap();
    assert!(matches!(ask(&model), Err(ModelError::Timeout(_))));

    let rude = listen();
    let model = HttpModel::new(at(&rude)).unwrap();
    thread::spawn(move || rude.accept().map(drop));
    assert!(matches!(ask(&model), Err(ModelError::Busy { .. })));
}

#[test]
fn a_proxy_does_not_capture_loopback() {
    // Variables belong to the process, so the test runs another test in a process of its own.
    let proxy = Server::start([Answer::new(502, "")]);
    let test = Command::new(env::current_exe().unwrap())
        .args(["--exact", "http::anthropics_format_has_its_own_path_headers_and_blocks"])
        .env("ALL_PROXY", &proxy.url)
        .env_remove("NO_PROXY")
        .env_remove("no_proxy")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&test.stdout).contains("1 passed"), "{test:?}");
    assert!(proxy.received().is_empty());
}
