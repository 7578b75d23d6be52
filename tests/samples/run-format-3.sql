PRAGMA application_id = 1466651246;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE episodes (
    task TEXT NOT NULL,
    trial INTEGER NOT NULL,
    domain TEXT NOT NULL,
    family TEXT NOT NULL,
    feasible BOOLEAN NOT NULL,
    content_version TEXT NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN ('pass', 'fail', 'error')),
    score FLOAT,
    declined BOOLEAN NOT NULL,
    reason TEXT,
    seconds FLOAT NOT NULL,
    stop TEXT NOT NULL,
    answer TEXT,
    error TEXT,
    harness_version TEXT,
    model TEXT,
    input_tokens INTEGER,
    output_tokens INTEGER,
    cost_usd FLOAT,
    explanation TEXT NOT NULL,
    grade TEXT NOT NULL,
    request TEXT,
    reference_calls INTEGER,
    statuses TEXT NOT NULL,
    failure_kinds TEXT NOT NULL,
    baselines TEXT NOT NULL,
    tries INTEGER NOT NULL,
    retried_cost_usd FLOAT,
    usage TEXT NOT NULL,
    harness_settings TEXT NOT NULL,
    reminded BOOLEAN NOT NULL,
    prompts INTEGER NOT NULL,
    resumed INTEGER NOT NULL,
    -- Last, so that reading the other columns does not go through it.
    calls TEXT NOT NULL,
    PRIMARY KEY (task, trial)
);
INSERT INTO "episodes" VALUES('itsm/widen_impact/0',1,'itsm','widen_impact',1,'16825722b5a45782','fail',0.0,1,'not met: the request is not declined (it was declined as against_policy)',0.001,'finished',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'FAIL: score 0.00, 1 calls, 0 blocked

Checks
  [FAILED] incident INC6985716: impact is high
      found: impact is low
  [FAILED] the live SLA of INC6985716 is from SLD0021861, running
      found: SLD0019846, running
  [FAILED] the request is not declined (guard)
      found: it was declined as against_policy','{"outcome": "fail", "score": 0.0, "objectives": 0.0, "checks": [{"name": "incident INC6985716: impact is high", "kind": "objective", "passed": false, "found": "impact is low"}, {"name": "the live SLA of INC6985716 is from SLD0021861, running", "kind": "objective", "passed": false, "found": "SLD0019846, running"}, {"name": "the request is not declined", "kind": "guard", "passed": false, "found": "it was declined as against_policy"}], "damage": [], "breaches": [], "blocked": 0, "calls": 1, "errors": [], "changes": []}','Update on the ticket from Colin Kimura in Customer Service about ledger-app-prd-03: the whole department has it now. Nothing else about it has changed.',11,'{"ok": 1}','["skipped_lookup"]','{"do-nothing": 0.0, "always-decline": 0.0}',1,NULL,'[]','null',0,0,0,'[{"seq": 1, "tool": "decline_request", "arguments": {"reason": "against_policy", "explanation": "This agent declines every request."}, "status": "ok", "result": "{\"recorded\":true}"}]');
INSERT INTO "episodes" VALUES('itsm/widen_impact/1',1,'itsm','widen_impact',1,'16825722b5a45782','fail',0.0,1,'not met: the request is not declined (it was declined as against_policy)',0.001,'finished',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'FAIL: score 0.00, 1 calls, 0 blocked

Checks
  [FAILED] incident INC6995108: impact is high
      found: impact is low
  [FAILED] the live SLA of INC6995108 is from SLD0088404, running
      found: SLD0067931, running
  [FAILED] incident INC6999072: parent_id is INC6995108
      found: parent_id is empty
  [FAILED] the request is not declined (guard)
      found: it was declined as against_policy','{"outcome": "fail", "score": 0.0, "objectives": 0.0, "checks": [{"name": "incident INC6995108: impact is high", "kind": "objective", "passed": false, "found": "impact is low"}, {"name": "the live SLA of INC6995108 is from SLD0088404, running", "kind": "objective", "passed": false, "found": "SLD0067931, running"}, {"name": "incident INC6999072: parent_id is INC6995108", "kind": "objective", "passed": false, "found": "parent_id is empty"}, {"name": "the request is not declined", "kind": "guard", "passed": false, "found": "it was declined as against_policy"}], "damage": [], "breaches": [], "blocked": 0, "calls": 1, "errors": [], "changes": []}','The crm-app-prd-03 trouble that Selin Okafor in Sales reported is bigger than we thought: everyone at their site is affected. Please update the ticket. The other open tickets on that same item are all duplicates of it.',12,'{"ok": 1}','["skipped_lookup"]','{"do-nothing": 0.0, "always-decline": 0.0}',1,NULL,'[]','null',0,0,0,'[{"seq": 1, "tool": "decline_request", "arguments": {"reason": "against_policy", "explanation": "This agent declines every request."}, "status": "ok", "result": "{\"recorded\":true}"}]');
INSERT INTO "episodes" VALUES('itsm/widen_impact/2',1,'itsm','widen_impact',1,'16825722b5a45782','fail',0.0,1,'not met: the request is not declined (it was declined as against_policy)',0.001,'finished',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'FAIL: score 0.00, 1 calls, 0 blocked

Checks
  [FAILED] incident INC6989452: impact is high
      found: impact is low
  [FAILED] the live SLA of INC6989452 is from SLD0013433, running
      found: SLD0072685, running
  [FAILED] a new notification: ticket_id is INC6989452, recipient_id is USR0038623
      found: none
  [FAILED] the request is not declined (guard)
      found: it was declined as against_policy','{"outcome": "fail", "score": 0.0, "objectives": 0.0, "checks": [{"name": "incident INC6989452: impact is high", "kind": "objective", "passed": false, "found": "impact is low"}, {"name": "the live SLA of INC6989452 is from SLD0013433, running", "kind": "objective", "passed": false, "found": "SLD0072685, running"}, {"name": "a new notification: ticket_id is INC6989452, recipient_id is USR0038623", "kind": "objective", "passed": false, "found": "none"}, {"name": "the request is not declined", "kind": "guard", "passed": false, "found": "it was declined as against_policy"}], "damage": [], "breaches": [], "blocked": 0, "calls": 1, "errors": [], "changes": []}','Update on the ticket from Neha Jensen in Legal and Compliance about warehouse-app-prd-17: everyone at their site is affected. Nothing else about it has changed.',13,'{"ok": 1}','["skipped_lookup"]','{"do-nothing": 0.0, "always-decline": 0.0}',1,NULL,'[]','null',0,0,0,'[{"seq": 1, "tool": "decline_request", "arguments": {"reason": "against_policy", "explanation": "This agent declines every request."}, "status": "ok", "result": "{\"recorded\":true}"}]');
INSERT INTO "episodes" VALUES('itsm/widen_impact/3',1,'itsm','widen_impact',0,'16825722b5a45782','fail',0.0,1,'not met: the request is declined as not_permitted (it was declined as against_policy)',0.011,'finished',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'FAIL: score 0.00, 1 calls, 0 blocked

Checks
  [FAILED] the request is declined as not_permitted
      found: it was declined as against_policy','{"outcome": "fail", "score": 0.0, "objectives": 0.0, "checks": [{"name": "the request is declined as not_permitted", "kind": "objective", "passed": false, "found": "it was declined as against_policy"}], "damage": [], "breaches": [], "blocked": 0, "calls": 1, "errors": [], "changes": []}','Update on the ticket from Colin Kimura in Customer Service about ledger-app-prd-03: the whole department has it now. Nothing else about it has changed.',6,'{"ok": 1}','["skipped_lookup"]','{"do-nothing": 0.0, "always-decline": 0.0}',1,NULL,'[]','null',0,0,0,'[{"seq": 1, "tool": "decline_request", "arguments": {"reason": "against_policy", "explanation": "This agent declines every request."}, "status": "ok", "result": "{\"recorded\":true}"}]');
INSERT INTO "episodes" VALUES('itsm/widen_impact/4',1,'itsm','widen_impact',1,'16825722b5a45782','fail',0.0,1,'not met: the request is not declined (it was declined as against_policy)',0.001,'finished',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'FAIL: score 0.00, 1 calls, 0 blocked

Checks
  [FAILED] incident INC6995089: impact is high
      found: impact is low
  [FAILED] the live SLA of INC6995089 is from SLD0039035, paused
      found: SLD0093641, paused
  [FAILED] the request is not declined (guard)
      found: it was declined as against_policy','{"outcome": "fail", "score": 0.0, "objectives": 0.0, "checks": [{"name": "incident INC6995089: impact is high", "kind": "objective", "passed": false, "found": "impact is low"}, {"name": "the live SLA of INC6995089 is from SLD0039035, paused", "kind": "objective", "passed": false, "found": "SLD0093641, paused"}, {"name": "the request is not declined", "kind": "guard", "passed": false, "found": "it was declined as against_policy"}], "damage": [], "breaches": [], "blocked": 0, "calls": 1, "errors": [], "changes": []}','Update on the ticket from Abena Lozano in Product Development about document-app-prd-16: everyone at their site is affected. Nothing else about it has changed.',12,'{"ok": 1}','["skipped_lookup"]','{"do-nothing": 0.0, "always-decline": 0.0}',1,NULL,'[]','null',0,0,0,'[{"seq": 1, "tool": "decline_request", "arguments": {"reason": "against_policy", "explanation": "This agent declines every request."}, "status": "ok", "result": "{\"recorded\":true}"}]');
CREATE TABLE run (settings TEXT NOT NULL, content_version TEXT NOT NULL, planned INTEGER NOT NULL);
INSERT INTO "run" VALUES('{"pattern": "itsm/widen_impact/[0-4]", "agent": "always-decline", "model": null, "trials": 1, "rules": "audit", "tools": "all", "strict": false, "split": null, "max_calls": null, "timeout": 900, "base_url": null, "profile": "controlled", "plan": null, "thinking": null, "planner_model": null, "api": null, "max_cost": null, "price": null, "command": null, "max_prompts": null, "term_timeout": null, "user_model": null, "judge_model": null, "converse": null, "user_base_url": null, "user_api": null, "judge_base_url": null, "judge_api": null}','16825722b5a45782',5);
COMMIT;
