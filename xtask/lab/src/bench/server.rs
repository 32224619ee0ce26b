//! `advmdp serve` beside a server of four Python processes, under the same clients on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use mdp_core::{Error, Result, ensure};
use serde_json::{Value, json};

use super::Row;
use super::measure::{Target, duration};
use super::python::interpreter;
use crate::workspace::command_line;

const ARMS: usize = 15;
const CLIENTS: usize = 32;
const ROUNDS: usize = 3;
const ROUND: Duration = Duration::from_secs(2);

/// A plain WSGI app around an arena. It has a backlog that holds all the clients, and logs nothing.
const PEER: &str = r#"
import json, multiprocessing, sys
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
import advmdp

arena = advmdp.Arena(sys.argv[1], arms=sys.argv[2].split(","))

def app(request, respond):
    body, answer = request["wsgi.input"].read(int(request["CONTENT_LENGTH"])), {}
    if request["PATH_INFO"] == "/ask":
        answer = arena.ask()._asdict()
    else:
        vote = json.loads(body)
        arena.vote(vote["ticket"], winner=vote["winner"])
    respond("200 OK", [("Content-Type", "application/json")])
    return [json.dumps(answer).encode()]

WSGIServer.request_queue_size = 128
WSGIRequestHandler.log_message = lambda *_: None
server = make_server("127.0.0.1", 0, app)
for _ in range(4):
    multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True).start()
print(f"http://127.0.0.1:{server.server_port}", flush=True)
sys.stdin.read()
"#;

struct Running {
    process: Child,
    address: String,
    /// The peer ends its workers when its input closes, and would leave them behind if it were killed.
    ends_by_itself: bool,
}

impl Running {
    fn start(command: &mut Command, ends_by_itself: bool) -> Result<Self> {
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut server = Self { process, address: String::new(), ends_by_itself };
        let mut line = String::new();
        BufReader::new(server.process.stdout.as_mut().expect("it is piped"))
            .read_line(&mut line)?;
        ensure!(line.starts_with("http://127.0.0.1:"), "{command:?} didn't start");
        server.address = line.trim().replace("http://", "");
        Ok(server)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.ends_by_itself {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}

struct Client<'a> {
    address: &'a str,
    keeps_connection: bool,
    stream: Option<BufReader<TcpStream>>,
    /// The seconds that each call took.
    times: Vec<f64>,
}

impl Client<'_> {
    fn post(&mut self, path: &str, body: &Value) -> Result<Value> {
        let start = Instant::now();
        let mut stream = match self.stream.take() {
            Some(stream) => stream,
            None => BufReader::new(TcpStream::connect(self.address)?),
        };
        let body = body.to_string();
        let connection = if self.keeps_connection { "keep-alive" } else { "close" };
        let request = format!(
            "POST {path} HTTP/1.1\r\nHost: localhost\r\nConnection: {connection}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.get_mut().write_all(request.as_bytes())?;
        let mut head = String::new();
        while stream.read_line(&mut head)? > 2 {}
        ensure!(head.get(9..12) == Some("200"), "{path} was answered with {head}");
        let head = head.to_lowercase();
        let length =
            head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut answer = vec![0; length.ok_or_else(|| Error::invalid(head.as_str()))?];
        stream.read_exact(&mut answer)?;
        self.stream = self.keeps_connection.then_some(stream);
        self.times.push(start.elapsed().as_secs_f64());
        serde_json::from_slice(&answer).map_err(|cause| Error::invalid(cause.to_string()))
    }

    /// Asks and votes until `end`. The earlier name wins three duels in five.
    fn play(mut self, end: Instant) -> Result<Vec<f64>> {
        while Instant::now() < end {
            let ask = self.post("/ask", &json!({}))?;
            let is_upset = self.times.len() / 2 % 5 < 2;
            let left_wins = (ask["left"].as_str() < ask["right"].as_str()) != is_upset;
            let winner = &ask[if left_wins { "left" } else { "right" }];
            self.post("/vote", &json!({ "ticket": ask["ticket"], "winner": winner }))?;
        }
        Ok(self.times)
    }
}

/// What the clients saw in one round.
#[derive(Clone, Copy, Default)]
struct Load {
    calls_per_second: f64,
    percentile_99: f64,
}

impl Load {
    fn of(server: &Running, keeps_connection: bool) -> Result<Self> {
        let start = Instant::now();
        let address = server.address.as_str();
        let play = || {
            Client { address, keeps_connection, stream: None, times: Vec::new() }
                .play(start + ROUND)
        };
        let times: Result<Vec<_>> = std::thread::scope(|scope| {
            let clients = Vec::from_iter((0..CLIENTS).map(|_| scope.spawn(play)));
            clients.into_iter().map(|client| client.join().expect("no client panics")).collect()
        });
        let mut times = times?.concat();
        let calls_per_second = times.len() as f64 / start.elapsed().as_secs_f64();
        times.sort_by(f64::total_cmp);
        Ok(Self { calls_per_second, percentile_99: times[times.len() * 99 / 100] })
    }

    fn keep_faster(&mut self, other: Self) {
        if other.calls_per_second > self.calls_per_second {
            *self = other;
        }
    }

    fn beside(self, peer: Self, work: &str) -> Row {
        let [ours, theirs] = [self, peer].map(|load| {
            let slow = duration(load.percentile_99);
            format!("{:.0} calls a second (99% within {slow})", load.calls_per_second)
        });
        Row {
            work: work.to_owned(),
            peer: "a WSGI server in Python, with four workers".to_owned(),
            detail: format!("{ours} against {theirs}"),
            measured: self.calls_per_second / peer.calls_per_second,
            unit: "× as fast",
            target: Target::AtLeast(3.0),
        }
    }
}

pub(super) fn rows() -> Result<Vec<Row>> {
    // The system's folder for temporary files may be in memory, where a sync is free.
    let folder = tempfile::tempdir_in(std::env::current_exe()?.with_file_name(""))?;
    let arms = Vec::from_iter((0..ARMS).map(|number| format!("model-{number:02}"))).join(",");
    let mut python = Command::new(interpreter()?);
    let theirs =
        Running::start(python.args(["-c", PEER, "peer.db", &arms]).current_dir(&folder), true)?;
    let mut serve = Command::new(command_line()?);
    serve.args(["serve", "ours.db", "--port", "0", "--arms", &arms]).env_remove("ADVMDP_TOKEN");
    let ours = Running::start(serve.current_dir(&folder), false)?;

    let [mut kept, mut fresh, mut peer] = [Load::default(); 3];
    for _ in 0..ROUNDS {
        kept.keep_faster(Load::of(&ours, true)?);
        fresh.keep_faster(Load::of(&ours, false)?);
        peer.keep_faster(Load::of(&theirs, false)?);
    }
    let work =
        format!("`advmdp serve`: the asks and votes of {CLIENTS} clients, among {ARMS} arms");
    Ok(vec![
        kept.beside(peer, &work),
        fresh.beside(peer, "the same with a new connection for each call, as that peer needs"),
    ])
}
