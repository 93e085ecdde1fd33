"""What GitHub sends a runner for one job: `AgentJobRequestMessage` in actions/runner."""

import re
import uuid


def entries(token):
    """One of the parser's mappings, as a dict of tokens."""
    return {each["Key"]: each["Value"] for each in token["map"]} if token else {}


def with_status(condition):
    """An `if` as a bare expression, which says itself whether it needs success."""
    bare = re.sub(r"(?s)^\$\{\{(.*)\}\}$", r"\1", str(condition or "success()"))
    has_status = re.search(r"\b(always|cancelled|failure|success)\(", bare)
    return bare if has_status else f"success() && ({bare})"


def job_message(job, tokens, contexts, secrets, url, id_token_url):
    keys = entries(tokens)
    variables = {
        "system.github.launch_endpoint": url,
        "system.github.results_endpoint": url,
        "system.github.job": job.name,
        "system.runnerEnvironment": "self-hosted",
        "actions_uses_cache_service_v2": "true",
        "DistributedTask.NewActionMetadata": "true",
    }
    secrets = secrets | dict.fromkeys(("system.github.token", "github_token"), job.git_token)
    connection = {
        "name": "SystemVssConnection",
        "url": f"{url}/",
        "authorization": {"scheme": "OAuth", "parameters": {"AccessToken": job.token}},
        "data": {"ResultsServiceUrl": f"{url}/", "GenerateIdTokenUrl": id_token_url},
    }
    return {
        "messageType": "RunnerJobRequest",
        "plan": {"planId": job.id, "planType": "actions"},
        "timeline": {"id": job.id},
        "jobId": job.id,
        "jobName": job.name,
        "jobDisplayName": job.name,
        "jobContainer": keys.get("container"),
        "jobOutputs": keys.get("outputs"),
        "environmentVariables": [keys["env"]] if "env" in keys else [],
        "resources": {"endpoints": [connection]},
        "contextData": {name: _data(value) for name, value in contexts.items()},
        "variables": {name: {"value": value} for name, value in variables.items()}
        | {name: {"value": value, "isSecret": True} for name, value in secrets.items()},
        "steps": [_step(entries(step), index) for index, step in enumerate(keys["steps"]["seq"])],
    }


def _step(keys, index):
    if "run" in keys:
        names = {"run": "script", "shell": "shell", "working-directory": "workingDirectory"}
        given = [{"Key": name, "Value": keys[key]} for key, name in names.items() if key in keys]
        reference, inputs = {"type": "script"}, {"type": 2, "map": given}
    else:
        owner, name, path, ref = re.fullmatch(r"(.+?)/([^/]+)/?(.*)@(.+)", keys["uses"]).groups()
        reference = {"type": "repository", "repositoryType": "GitHub", "name": f"{owner}/{name}"}
        reference, inputs = reference | {"path": path, "ref": ref}, keys.get("with")
    condition = keys.get("if")
    return {
        "type": "action",
        "id": str(uuid.uuid4()),
        "name": f"__step{index}",
        "contextName": keys.get("id", f"__step{index}"),
        "displayNameToken": keys.get("name"),
        "condition": with_status(condition["expr"] if isinstance(condition, dict) else condition),
        "continueOnError": keys.get("continue-on-error"),
        "timeoutInMinutes": keys.get("timeout-minutes"),
        "environment": keys.get("env"),
        "reference": reference,
        "inputs": inputs,
    }


def _data(value):
    if isinstance(value, dict):
        return {"t": 2, "d": [{"k": key, "v": _data(item)} for key, item in value.items()]}
    return {"t": 1, "a": list(map(_data, value))} if isinstance(value, list) else value
