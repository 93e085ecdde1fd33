"""One run of a workflow. GitHub's server, and not its runner, decides which jobs start."""

import json
import re
import time
import uuid

import jwt
from ruamel.yaml import YAML

from rig.expressions import fill
from rig.github.message import entries, job_message, with_status

TIMEOUT_SECONDS = 1800
_RESULTS = {"succeeded": "success", "failed": "failure", "canceled": "cancelled"}


class Job:
    def __init__(self, run, name):
        self.run, self.name, self.id = run, name, str(uuid.uuid4())
        self.token = jwt.encode({"scp": f"Actions.Results:{self.id}:{self.id}"}, None, "none")
        self.git_token = f"ghs_{uuid.uuid4().hex}"
        self.report = None  # the runner's last word


class Run:
    def __init__(self, hub, text, github, variables, secrets):
        self.github = github
        self.results, self.logs, self.summaries = {}, {}, {}  # by name; a skipped job is absent
        self.artifacts = {}
        self._hub, self._variables, self._secrets = hub, variables, secrets
        workflow = YAML(typ="safe", pure=True).load(text)
        # npm's parser serves editors, and so keeps the indentation around a block's expression.
        # The one in actions/runner does not, so the tokens come from a copy with no blocks.
        [parsed] = hub.bundle.parse([json.dumps(workflow)])
        assert parsed["errors"] == []
        self._tokens = entries(entries(parsed["tokens"])["jobs"])
        self._jobs, self._ended = workflow["jobs"], {}

    def run(self, only=None, cancel_when=lambda: False):
        """Run the jobs in their order, or `only` those. Calling it again is a new attempt."""
        self.github["run_attempt"] = str(int(self.github["run_attempt"]) + 1)
        for job_id in only or self._jobs:
            job = self._jobs[job_id]
            needs = {need: self._ended[need] for need in job.get("needs", ())}
            contexts = {"github": self.github, "needs": needs, "vars": self._variables}
            contexts |= {"inputs": {}, "strategy": {}}
            ended = self._ended[job_id] = {"result": "skipped", "outputs": {}}
            if _starts(job, contexts):
                legs = _legs(job["strategy"]["matrix"], contexts) if "strategy" in job else [None]
                ends = [self._job(job_id, contexts | {"matrix": leg}, cancel_when) for leg in legs]
                ended |= min(ends, key=lambda each: each["result"] == "success")
        return self

    def files(self, artifact):
        return self._hub.storage.files_of(self.artifacts[artifact])

    def _job(self, job_id, contexts, cancel_when):
        hub, keys = self._hub, self._jobs[job_id]
        job = Job(self, fill(keys["name"], **contexts) if contexts["matrix"] else job_id)
        hub.jobs.append(job)
        id_token_url = ""
        if keys.get("permissions", {}).get("id-token") == "write":
            subject = f"repo:{self.github['repository']}:environment:{keys['environment']['name']}"
            id_token_url = hub.issuer.job(subject, bearer=job.token)["ACTIONS_ID_TOKEN_REQUEST_URL"]
        tokens = self._tokens[job_id]
        message = job_message(job, tokens, contexts, self._secrets, hub.url, id_token_url)
        _wait(hub.machine.start(message), cancel_when)

        log = hub.storage.blobs[f"{job.id}.log"].decode(errors="replace")
        self.logs[job.name] = re.sub(r"(?m)^\ufeff?\S+Z ", "", log)
        self.summaries[job.name] = hub.storage.blobs[f"{job.id}.md"].decode()
        print(f"----- {job.name}\n{self.logs[job.name]}")
        assert job.report, f"the runner gave no result: see {hub.machine.disk}/_diag"
        self.results[job.name] = _RESULTS[job.report["conclusion"]]
        outputs = {name: each["value"] for name, each in job.report.get("outputs", {}).items()}
        result = self.results[job.name]
        if result == "failure" and keys.get("continue-on-error"):
            result = "success"  # as GitHub tells it to later jobs: actions/runner#1161
        return {"result": result, "outputs": outputs}


def _starts(job, contexts):
    results = {need["result"] for need in contexts["needs"].values()}
    status = {"always": True, "cancelled": False, "failure": "failure" in results}
    status["success"] = results <= {"success"}
    condition = with_status(job.get("if"))
    for name, value in status.items():
        condition = condition.replace(f"{name}()", str(value).lower())
    return fill(f"${{{{ !!({condition}) }}}}", **contexts) == "true"


def _legs(matrix, contexts):
    """For the two shapes that gen-ci writes."""
    if "include" in matrix:
        return matrix["include"]
    excluded = json.loads(fill(f"${{{{ toJSON({matrix['exclude'][3:-2]}) }}}}", **contexts))
    return [leg for entry in matrix["entry"] if (leg := {"entry": entry}) not in excluded]


def _wait(worker, cancel_when):
    deadline, is_cancelled = time.monotonic() + TIMEOUT_SECONDS, False
    try:
        while worker.process.poll() is None and time.monotonic() < deadline:
            if not is_cancelled and (is_cancelled := cancel_when()):
                worker.cancel()
            time.sleep(0.05)
    finally:
        worker.close()
