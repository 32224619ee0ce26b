//! The verbs, and their errors.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::running::{Running, folder};

const MANUAL: &str = include_str!("../../../../../docs/serve.md");

#[test]
fn the_manuals_first_lines_work() {
    let mut blocks = MANUAL.split("```bash\n").skip(1).filter_map(|rest| rest.split("```").next());
    let flags = blocks.next().unwrap().strip_prefix("advmdp serve arena.db").unwrap();
    let sandbox = folder();
    let server = Running::new(&sandbox, flags);
    let script = blocks.next().unwrap().replace("127.0.0.1:8080", &server.address);
    assert_eq!(script.matches("curl ").count(), 3);
    let output = sandbox.command("sh", "-ec").arg(script).env("no_proxy", "*").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let ranking = printed.strip_prefix("{\"repeated\":false}\n").expect(&printed);
    let leader = &serde_json::from_str::<Value>(ranking).unwrap()["arms"][0];
    assert!(leader["name"] == "large" && leader["votes"] == 1.0);
}

/// Checks that `value` has just the keys and the types of `schema`.
#[track_caller]
fn assert_fits(value: &Value, schema: &Value) {
    match (value, schema["type"].as_str()) {
        (Value::Object(fields), Some("object")) => {
            assert!(fields.keys().eq(schema["properties"].as_object().unwrap().keys()), "{value}");
            fields.iter().for_each(|(key, field)| assert_fits(field, &schema["properties"][key]));
        }
        (Value::Array(items), Some("array")) => {
            items.iter().for_each(|item| assert_fits(item, &schema["items"]));
        }
        (Value::String(_), Some("string"))
        | (Value::Bool(_), Some("boolean"))
        | (Value::Number(_), Some("number" | "integer")) => {}
        (Value::Null, None) => assert_fits(&json!(""), &schema["oneOf"][0]),
        (_, None) => assert_fits(value, &schema["oneOf"][0]),
        _ => panic!("{value} doesn't fit {schema}"),
    }
}

#[test]
fn every_verb_is_served_as_it_is_described() {
    let sandbox = folder();
    let server = Running::new(&sandbox, "--arms a,b,c --states en,de --seed 0");
    let description = server.get("/openapi.json").json();
    let paths = description["paths"].as_object().unwrap();
    let mut untried = BTreeSet::from_iter(paths.keys().map(String::as_str));
    let mut call = |target: &str, body: Value| {
        let path = target.split('?').next().unwrap();
        let method = if body.is_null() { "get" } else { "post" };
        let answer = if body.is_null() { server.get(target) } else { server.post(target, body) };
        let content = &paths[path][method]["responses"]["200"]["content"];
        assert_fits(&answer.json(), &content["application/json"]["schema"]);
        untried.remove(path);
        answer.json()
    };
    let get = || Value::Null;

    assert_eq!(call("/health", get())["status"], "ok");
    assert_eq!(call("/add", json!({ "arm": 7 }))["arms"], json!(["a", "b", "c", "7"]));
    call("/retire", json!({ "arm": "c" }));
    assert_eq!(call("/arms", get())["retired"], json!(["c"]));
    call("/add_state", json!({ "state": "pt BR" }));
    assert_eq!(call("/states", get())["states"], json!(["de", "en", "pt BR"]));
    call("/set_share", json!({ "arm": "a", "least": 1 }));
    assert_eq!(
        call("/shares", get())["shares"],
        json!([{ "arm": "a", "least": 1.0, "most": 1.0 }])
    );

    let ask = call("/ask", json!({ "state": "pt BR", "available": ["a", "7"], "step": null }));
    let vote = json!({ "ticket": ask["ticket"], "winner": "7", "voter": "u1" });
    assert_eq!(call("/vote", vote.clone())["repeated"], false);
    assert_eq!(call("/vote", vote)["repeated"], true);
    let ranking = call("/ranking?state=pt+BR", get());
    assert!(ranking["arms"][0]["name"] == "7" && ranking["arms"][0]["votes"] == 1.0);
    assert_eq!(
        call("/expected_loss?state=pt%20BR", get())["expected_loss"],
        ranking["expected_loss"]
    );
    let chance = call("/compare?arm=7&other=a&state=pt+BR", get())["probability"].as_f64();
    assert!(chance > Some(0.5));

    call("/observe", json!({ "left": "a", "right": "b", "tie": true, "state": "en", "voter": 2 }));
    assert_eq!(call("/retract", json!({ "voter": "2" }))["votes"], 1);
    assert_eq!(call("/retract", json!({ "until": "2001-01-01T00:00:00+01:00" }))["votes"], 0);
    assert_eq!(call("/retract", json!({ "since": "2001-01-01T00:00:00Z" }))["votes"], 1);
    assert_eq!(call("/reinstate", json!({}))["votes"], 2);

    let log = "left,right,winner,count\na,b,a,900\na,b,b,100\na,old,a,1\n";
    let log = json!({ "log": log, "state": "de" });
    assert_eq!(call("/observe_log", log.clone())["new_arms"], json!(["old"]));
    assert_eq!(call("/observe_log", log)["repeated"], true);
    while call("/changes", get())["changes"] == json!([]) {
        call("/observe", json!({ "left": "a", "right": "b", "winner": "b", "state": "de" }));
        assert!(call("/ranking?state=de", get())["arms"][0]["votes"].as_f64() < Some(1200.0));
    }
    let page = server.get("/?state=de");
    let top = page.text().split_once("Can we stop").unwrap().0;
    assert!(top.contains("href=\"./?state=pt+BR\"") && top.contains("Latest change"), "{top}");
    assert!(server.get("/metrics").text().contains("advmdp_arm_changes{arm=\"a\"} 1"));
    let days = (10..30)
        .map(|day| format!("2024-09-{day},pt BR,{},50\n", if day < 25 { "a,b" } else { "b,a" }));
    let dated = format!("date,Language,won,lost,count\n{}", String::from_iter(days));
    call(
        "/observe_log",
        json!({ "log": dated, "by": "Language", "winner": "won", "loser": "lost", "top": 2 }),
    );
    assert_eq!(call("/changes", get())["changes"][0]["state"], "pt BR");
    for words in ["Ranking in “de”", "<td data-label=\"segment\">pt BR", "where it would have won"]
    {
        assert!(page.text().contains(words), "{words}");
    }

    assert!(server.get("/export").text().contains(ask["ticket"].as_str().unwrap()));
    let copy = folder();
    std::fs::write(copy.path("arena.db"), server.get("/backup").body).unwrap();
    let path = "/ranking?state=pt+BR";
    let votes = |server: &Running| server.get(path).json()["arms"][0]["votes"].clone();
    assert_eq!(votes(&Running::new(&copy, "")), votes(&server));
    assert!(untried.iter().eq(&["/", "/backup", "/export", "/metrics", "/openapi.json"]));
    assert!(paths.keys().all(|path| MANUAL.contains(&format!("{path}`"))));
}

#[test]
fn an_error_has_its_status_and_names_the_cause() {
    let sandbox = folder();
    let server = Running::new(&sandbox, "--arms a,b");
    let ticket = &server.post("/ask", json!({})).json()["ticket"];
    let vote = |body| server.post("/vote", body);
    vote(json!({ "ticket": ticket, "winner": "c" })).is_refusal(422, "`c`");
    vote(json!({ "ticket": ticket })).is_refusal(422, "`winner`");
    vote(json!({ "ticket": ticket, "winner": "a", "tie": true })).is_refusal(422, "either");
    vote(json!({ "ticket": ticket, "winer": "a" })).is_refusal(400, "`winner`");
    vote(json!({ "ticket": ticket, "tie": "yes" })).is_refusal(400, "`tie` is \"yes\"");
    vote(json!({ "winner": "a" })).is_refusal(400, "`ticket` is missing");
    vote(json!({ "ticket": "t0", "winner": "a" })).is_refusal(404, "never gave out");
    vote(json!([])).is_refusal(400, "one JSON object");
    assert_eq!(vote(json!({ "ticket": ticket, "winner": "a" })).json()["repeated"], false);
    vote(json!({ "ticket": ticket, "winner": "b" })).is_refusal(409, "another vote");

    server.post("/ask?state=de", json!({})).is_refusal(400, "no query");
    server.send("GET /ranking", "", "{\"state\": \"de\"}").is_refusal(400, "no body");
    server.get("/ranking?state=de").is_refusal(422, "`de`");
    server.get("/rankings").is_refusal(404, "`/ranking`");
    server.get("/ask").is_refusal(405, "takes POST");
    server.post("/retract", json!({ "since": "2026-01-31 12:00" })).is_refusal(400, "offset");
    server.post("/set_share", json!({ "arm": "a", "least": 80 })).is_refusal(422, "80");

    let hasty = Running::new(&sandbox, "--expires-after 0.0001 --arms a,z");
    let ticket = &hasty.post("/ask", json!({})).json()["ticket"];
    hasty.post("/vote", json!({ "ticket": ticket, "tie": true })).is_refusal(410, "expired");
    assert!(hasty.stop().starts_with("note: `z` is not in play"));

    let port = server.address.rsplit(':').next().unwrap();
    sandbox.fails(&format!("serve other.db --arms a,b --port {port}"), 1, &["can't listen", port]);
    sandbox.fails("serve other.db --port 0", 2, &["at least 2"]);
    assert!(!sandbox.path("other.db").exists());
}
