"""A loopback stand-in for the Hub: enough for the real client to create, upload, branch and download."""

import json
import re
from base64 import b64decode
from dataclasses import dataclass, field
from hashlib import sha1, sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

import huggingface_hub
import transformers
import yaml
from huggingface_hub import constants

USER = "marta"
TOKEN, READ_TOKEN = "hf_dummyWriteToken", "hf_dummyReadToken"
_REPO = r"(?P<repo_id>[^/]+/[^/]+)"
_ROUTES = [
    ("POST", "/api/repos/create", "create"),
    ("POST", "/api/validate-yaml", "validate"),
    ("POST", f"/api/models/{_REPO}/branch/(?P<branch>.+)", "branch"),
    ("POST", f"/api/models/{_REPO}/preupload/(?P<revision>.+)", "preupload"),
    ("POST", rf"/{_REPO}\.git/info/lfs/objects/batch", "batch"),
    ("PUT", "/storage/.+", "store"),
    ("POST", f"/api/models/{_REPO}/commit/(?P<revision>.+)", "commit"),
    ("GET", f"/api/models/{_REPO}(/revision/(?P<revision>.+))?", "info"),
    ("GET", f"/api/models/{_REPO}/tree/(?P<revision>[^/]+)", "tree"),
    ("GET|HEAD", f"/{_REPO}/resolve/(?P<revision>[^/]+)/(?P<name>.+)", "download"),
]
_FIRST_COMMIT = "0" * 40


@dataclass
class Repo:
    private: bool
    branches: dict = field(default_factory=lambda: {"main": _FIRST_COMMIT})
    commits: dict = field(default_factory=lambda: {_FIRST_COMMIT: {}})

    def files(self, revision="main"):
        return self.commits[self.branches.get(revision, revision)]


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.large_files = {}, {}
        self.faults = {}  # by route: a status to answer with, or "drop"
        self.fail_once = set()  # of requests, as they are logged
        self.requests = []  # each a method, a repo id and a file's name, or None where it names none
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)

    def redirect_clients(self, patch, home):
        """Points this process, and those that it starts, at this server, with a dummy token and an empty cache."""
        settings = {
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_TOKEN_PATH": str(home / "token"),
            "HF_HUB_DISABLE_XET": True,
            "HF_HUB_OFFLINE": False,
        }
        for name, value in settings.items():
            patch.setenv(name, str(value))
            patch.setattr(constants, name, value)  # the client read its environment when it was imported
        variables = {"HF_ENDPOINT": self.url, "HF_TOKEN": TOKEN, "HF_MODULES_CACHE": home / "modules"}
        for name, value in (variables | {"no_proxy": "127.0.0.1"}).items():
            patch.setenv(name, str(value))
        patch.setattr(constants, "ENDPOINT", self.url)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", self.url + "/{repo_id}/resolve/{revision}/{filename}")
        patch.setattr(huggingface_hub.hf_api.api, "endpoint", self.url)
        patch.setattr(transformers.utils.hub, "_hf_api", None, raising=False)  # older versions keep no client


class _Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        for methods, pattern, route in _ROUTES:
            if self.command in methods and (found := re.fullmatch(pattern, urlsplit(self.path).path)):
                parts = {name: unquote(part) for name, part in found.groupdict().items() if part}
                return self.dispatch(route, **parts)
        return self.refuse(404, "EntryNotFound")

    do_GET = do_HEAD = do_POST = do_PUT = handle_request

    def dispatch(self, route, repo_id=None, revision="main", **parts):
        request = self.command, repo_id, parts.get("name")
        self.server.requests.append(request)
        if request in self.server.fail_once:
            self.server.fail_once.remove(request)
            return self.refuse(403, "Failed once")  # the client would itself ask again after a 5xx
        if fault := self.server.faults.get(route):
            # The token is echoed, as a careless proxy might do.
            return None if fault == "drop" else self.refuse(fault, f"refused {self.token}")
        if self.command == "POST" and self.token != TOKEN:
            return self.refuse(403 if self.token == READ_TOKEN else 401, "Refused")
        if repo_id:
            self.repo_id, self.repo, self.revision = repo_id, self.server.repos.get(repo_id), revision
            if not self.repo or (self.repo.private and self.token not in (TOKEN, READ_TOKEN)):
                return self.refuse(404 if self.token in (TOKEN, READ_TOKEN) else 401, "RepoNotFound")
            self.sha = self.repo.branches.get(revision, revision)
            if self.sha not in self.repo.commits:
                return self.refuse(404, "RevisionNotFound")
            self.files = self.repo.files(revision)
        return getattr(self, route)(**parts)

    def create(self):
        asked = json.loads(self.body)
        repo_id = f"{asked['organization'] or USER}/{asked['name']}"
        status = 409 if repo_id in self.server.repos else 200
        private = asked.get("visibility") == "private" or bool(asked.get("private"))  # as older clients ask
        self.server.repos.setdefault(repo_id, Repo(private=private))
        self.reply({"url": f"{self.server.url}/{repo_id}"}, status)

    def validate(self):
        card = json.loads(self.body)["content"]
        metadata = yaml.safe_load(card.split("---\n")[1]) if card.startswith("---\n") else {}
        if re.fullmatch(r"[a-z0-9.-]+", metadata.get("license", "unknown")):
            return self.reply({})
        return self.reply({"errors": [{"message": '"license" must be a known identifier'}]}, 400)

    def branch(self, branch):
        status = 409 if branch in self.repo.branches else 200
        self.repo.branches.setdefault(branch, self.sha)
        self.reply({}, status)

    def preupload(self):
        names = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {name: "lfs" if name.endswith(".safetensors") else "regular" for name in names}
        self.reply({"files": [{"path": name, "uploadMode": modes[name], "shouldIgnore": False} for name in names]})

    def batch(self):
        upload = {"upload": {"href": f"{self.server.url}/storage/object"}}
        self.reply({"objects": [each | {"actions": upload} for each in json.loads(self.body)["objects"]]})

    def store(self):
        self.server.large_files[sha256(self.body).hexdigest()] = self.body
        self.reply({})

    def commit(self):
        files = dict(self.files)
        for line in map(json.loads, self.body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "file":
                files[value["path"]] = b64decode(value["content"])
            elif kind == "lfsFile":
                files[value["path"]] = self.server.large_files[value["oid"]]
            elif kind == "deletedFile":
                del files[value["path"]]
        sha = sha1(self.sha.encode() + self.body).hexdigest()
        self.repo.commits[sha], self.repo.branches[self.revision] = files, sha
        self.reply({"commitOid": sha, "commitUrl": f"{self.server.url}/{self.repo_id}/commit/{sha}"})

    def info(self):
        siblings = [{"rfilename": name} for name in self.files]
        self.reply({"id": self.repo_id, "sha": self.sha, "private": self.repo.private, "siblings": siblings})

    def tree(self):
        files = self.files.items()
        self.reply([{"type": "file", "path": name, "size": len(data), "oid": _oid(data)} for name, data in files])

    def download(self, name):
        if name not in self.files:
            return self.refuse(404, "EntryNotFound", {"X-Repo-Commit": self.sha})
        return self.reply(self.files[name], 200, {"X-Repo-Commit": self.sha, "ETag": f'"{_oid(self.files[name])}"'})

    def refuse(self, status, code, headers=()):
        self.reply({"error": code}, status, {"X-Error-Code": code, **dict(headers)})

    def reply(self, content, status=200, headers=()):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def _oid(data):
    return sha1(data).hexdigest()
