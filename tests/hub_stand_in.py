"""A stand-in for the Hub on the loopback address: the endpoints that `huggingface_hub` calls, in memory."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

ACCOUNT, TOKEN, READ_TOKEN = "someone", "hf_standInWriteToken", "hf_standInReadToken"
REPO = r"(?P<name>[\w.-]+/[\w.-]+)"
API = rf"/api/(?P<kind>model|dataset)s/{REPO}"
WEB = rf"/(?:(?P<kind>dataset)s/)?{REPO}"
ROUTES = {
    "/api/whoami-v2": "whoami",
    "/api/repos/create": "create",
    "/api/repos/delete": "delete",
    "/api/validate-yaml": "validate",
    r"/lfs/(?P<oid>\w+)": "store",
    rf"{API}/preupload/main": "preupload",
    rf"{API}/commit/main": "commit",
    rf"{API}/tree/(?P<revision>[^/]+)/?(?P<folder>.*)": "tree",
    rf"{API}/paths-info/(?P<revision>[^/]+)": "paths_info",
    rf"{API}(?:/revision/(?P<revision>[^/]+))?": "info",
    rf"{WEB}\.git/info/lfs/objects/batch": "batch",
    rf"{WEB}/resolve/(?P<revision>[^/]+)/(?P<path>.+)": "resolve",
}
NEED_A_WRITER = {"create", "delete", "preupload", "batch", "commit"}


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})  # each commit's files, oldest first

    @property
    def head(self):
        return list(self.commits)[-1]

    @property
    def files(self):
        return self.commits[self.head]

    @property
    def pushes(self):
        return len(self.commits) - 1


class Refusal(Exception):
    def __init__(self, status, code="", body=None):
        self.status, self.code, self.body = status, code, body or {}


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.blobs = {}, {}
        self.failing = {}  # the status that a route answers with, by its name
        self.refusal = {}  # the body that goes with it
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        self.status, self.extra = 200, {}
        try:
            content = self.route(unquote(urlsplit(self.path).path))
        except Refusal as refusal:
            self.status, self.extra, content = refusal.status, {"X-Error-Code": refusal.code}, refusal.body
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(self.status)
        for name, value in (self.extra | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

    def route(self, path):
        for pattern, name in ROUTES.items():
            if match := re.fullmatch(pattern, path):
                if name in self.server.failing:
                    raise Refusal(self.server.failing[name], body=self.server.refusal)
                if name in NEED_A_WRITER and self.token != TOKEN:
                    raise Refusal(403 if self.token == READ_TOKEN else 401)
                parts = match.groupdict()
                if "name" in parts:
                    self.find(parts.pop("kind") or "model", parts.pop("name"), parts.pop("revision", None))
                return getattr(self, name)(**parts)
        raise Refusal(404)

    def find(self, kind, name, revision):
        self.name, self.repo = name, self.server.repos.get((kind, name))
        if self.repo is None or (self.repo.private and self.token not in (TOKEN, READ_TOKEN)):
            raise Refusal(404, "RepoNotFound")
        self.sha = self.repo.head if revision in (None, "main") else revision
        if self.sha not in self.repo.commits:
            raise Refusal(404, "RevisionNotFound")
        self.files, self.extra = self.repo.commits[self.sha], {"X-Repo-Commit": self.sha}

    def whoami(self):
        if self.token not in (TOKEN, READ_TOKEN):
            raise Refusal(401)
        return {"name": ACCOUNT}

    def create(self):
        asked = json.loads(self.body)
        kind, name = asked.get("type", "model"), f"{asked['organization'] or ACCOUNT}/{asked['name']}"
        if not name.startswith(f"{ACCOUNT}/"):
            raise Refusal(403)
        self.status = 409 if (kind, name) in self.server.repos else 200
        self.server.repos.setdefault((kind, name), Repo(asked.get("visibility") == "private"))
        return {"url": f"{self.server.address}/{'datasets/' * (kind == 'dataset')}{name}"}

    def delete(self):
        asked = json.loads(self.body)
        del self.server.repos[asked.get("type", "model"), f"{asked['organization']}/{asked['name']}"]
        return {}

    def validate(self):
        return {}

    def preupload(self):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = ["lfs" if path.endswith((".safetensors", ".parquet")) else "regular" for path in paths]
        rows = zip(paths, modes, strict=True)
        return {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in rows]}

    def batch(self):
        objects = json.loads(self.body)["objects"]
        for blob in objects:
            blob["actions"] = {"upload": {"href": f"{self.server.address}/lfs/{blob['oid']}"}}
        return {"transfer": "basic", "objects": objects}

    def store(self, oid):
        assert hashlib.sha256(self.body).hexdigest() == oid
        self.server.blobs[oid] = self.body
        return {}

    def commit(self):
        files = dict(self.files)
        for line in map(json.loads, self.body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                files[value["path"]] = self.server.blobs[value["oid"]]
            elif key == "deletedFile":
                del files[value["path"]]
        sha = hashlib.sha1(self.sha.encode() + self.body).hexdigest()
        self.repo.commits[sha] = files
        return {"commitOid": sha, "commitUrl": f"{self.server.address}/{self.name}/commit/{sha}"}

    def info(self):
        siblings = [{"rfilename": path} for path in self.files]
        return {"id": self.name, "sha": self.sha, "private": self.repo.private, "siblings": siblings}

    def entries(self):
        folders = {path[:at] for path in self.files for at, char in enumerate(path) if char == "/"}
        return [{"type": "directory", "path": path, "oid": "0" * 40} for path in sorted(folders)] + [
            {"type": "file", "path": path, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for path, data in self.files.items()
        ]

    def tree(self, folder):
        prefix = f"{folder}/" if folder else ""
        inside = [entry for entry in self.entries() if entry["path"].startswith(prefix)]
        if folder and not inside:
            raise Refusal(404, "EntryNotFound")
        is_deep = "recursive=true" in self.path.lower()
        return [entry for entry in inside if is_deep or "/" not in entry["path"].removeprefix(prefix)]

    def paths_info(self):
        paths = parse_qs(self.body.decode())["paths"]
        return [entry for entry in self.entries() if entry["path"] in paths]

    def resolve(self, path):
        if path not in self.files:
            raise Refusal(404, "EntryNotFound")
        data = self.files[path]
        self.extra["ETag"] = f'"{hashlib.sha1(data).hexdigest()}"'
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            self.status, data = 206, data[int(span[1]) : int(span[2]) + 1]
        return data
