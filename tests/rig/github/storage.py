"""A stand-in for the service behind artifacts, caches and logs, as far as their clients use it."""

import io
import json
import re
import zipfile
from collections import defaultdict
from itertools import count
from urllib.parse import parse_qs, urlsplit

CLOSE = {"Connection": "close"}  # or the runner now and then reuses one that is closed
JSON = CLOSE | {"Content-Type": "application/json"}


class RefusedError(Exception):
    pass


class Storage:
    """Each call comes with the `job` whose token it bears."""

    url: str

    def __init__(self):
        self.blobs = defaultdict(bytes)
        self.refuses = lambda artifact: False  # as when the quota is used up
        self._blocks, self._ids, self._caches = {}, count(1), []
        self._calls = {
            "CreateArtifact": self._create_artifact,
            "FinalizeArtifact": self._finalize_artifact,
            "ListArtifacts": self._list_artifacts,
            "GetSignedArtifactURL": self._locate_artifact,
            "DeleteArtifact": self._delete_artifact,
            "CreateCacheEntry": self._create_cache,
            "GetCacheEntryDownloadURL": self._find_cache,
            "GetJobLogsSignedBlobURL": lambda job, _: {"logs_url": self._place(f"{job.id}.log")},
            "GetStepLogsSignedBlobURL": lambda *_: {"logs_url": self._place("dropped")},
            "GetStepSummarySignedBlobURL": self._locate_summary,
        }

    def call(self, request, job):
        method = self._calls.get(request.path.rpartition("/")[2], lambda *_: {"entry_id": 1})
        try:
            status, answer = 200, {"ok": True} | method(job, json.loads(request.body()))
        except RefusedError as error:
            status, answer = 403, {"msg": str(error)}
        request.answer(status, json.dumps(answer).encode(), JSON)

    def blob(self, request):
        """Azure's protocol, in which a large blob comes as blocks and then their list."""
        url = urlsplit(request.path)
        name, query = url.path.rpartition("/")[2], parse_qs(url.query)
        if request.command == "GET":
            return request.answer(200, self.blobs[name], {"Content-Type": "application/zip"})
        body = request.body()
        if "blockid" in query:
            self._blocks[name, query["blockid"][0]] = body
        elif query.get("comp") == ["blocklist"]:
            ids = re.findall(r"<Latest>(.*?)<", body.decode())
            self.blobs[name] = b"".join(self._blocks.pop((name, each)) for each in ids)
        elif name != "dropped":
            self.blobs[name] += body
        return request.answer(201, headers=CLOSE)

    def files_of(self, artifact):
        with zipfile.ZipFile(io.BytesIO(self.blobs[str(artifact["database_id"])])) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def _place(self, name):
        return f"{self.url}/blobs/rig/{name}?signed"

    def _locate_summary(self, job, _):
        return {"summary_url": self._place(f"{job.id}.md"), "soft_size_limit": 1 << 20}

    def _create_artifact(self, job, asked):
        if asked["name"] in job.run.artifacts or self.refuses(asked["name"]):
            raise RefusedError(f"{asked['name']} exists already, or there is no room for it")
        artifact = job.run.artifacts[asked["name"]] = asked | {"database_id": next(self._ids)}
        return {"signed_upload_url": self._place(artifact["database_id"])}

    def _finalize_artifact(self, job, asked):
        job.run.artifacts[asked["name"]]["size"] = asked["size"]
        return {"artifact_id": job.run.artifacts[asked["name"]]["database_id"]}

    def _list_artifacts(self, job, asked):
        def matches(each):
            is_named = asked.get("name_filter") in (None, each["name"])
            return is_named and asked.get("id_filter") in (None, str(each["database_id"]))

        return {"artifacts": list(filter(matches, job.run.artifacts.values()))}

    def _locate_artifact(self, job, asked):
        return {"signed_url": self._place(job.run.artifacts[asked["name"]]["database_id"])}

    def _delete_artifact(self, job, asked):
        return {"artifact_id": job.run.artifacts.pop(asked["name"])["database_id"]}

    def _create_cache(self, job, asked):
        place = self._place(next(self._ids))
        self._caches.append((job.run.github["ref"], asked["version"], asked["key"], place))
        return {"signed_upload_url": place}

    def _find_cache(self, job, asked):
        """A run sees the entries of its own ref and of main, if they are of the same version."""
        for ref in (job.run.github["ref"], "refs/heads/main"):
            for start in (asked["key"], *asked.get("restore_keys", ())):
                for scope, version, key, place in reversed(self._caches):
                    if (scope, version) == (ref, asked["version"]) and key.startswith(start):
                        return {"signed_download_url": place, "matched_key": key}
        return {"ok": False}
