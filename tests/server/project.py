"""A real BOINC project, with MariaDB and Apache on the loopback of scripts/test-server's namespace."""

import os
import re
import socket
import subprocess
import time
from pathlib import Path

WORK = Path(os.environ["SERVER_TEST_WORK"])
CACHE = Path(os.environ["SERVER_TEST_CACHE"])
RELEASE = WORK / "release"
HOST = "http://127.0.0.1:8080/"
URL = f"{HOST}test/"

APACHE = """
ServerName 127.0.0.1
Listen 127.0.0.1:8080
PidFile {folder}/apache.pid
ErrorLog {folder}/apache.log
LoadModule mpm_prefork_module {modules}/mod_mpm_prefork.so
LoadModule authz_core_module {modules}/mod_authz_core.so
LoadModule alias_module {modules}/mod_alias.so
LoadModule cgi_module {modules}/mod_cgi.so
Alias /test/download {project}/download
AliasMatch ^/test/$ {project}/html/user/schedulers.txt
ScriptAlias /test_cgi {project}/cgi-bin
"""


def run(*command, status=0, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, check=False, **options
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def wait_for(condition, what, seconds=200):
    """The limit only ends a test that hangs."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"no {what} within {seconds} s"
        time.sleep(0.5)
    return result


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.path = folder / "project"
        data = ("--no-defaults", f"--datadir={folder}/database")
        run("mariadb-install-db", *data, "--skip-test-db", "--auth-root-authentication-method=normal")
        self._database_command = [
            *("mariadbd", *data, f"--socket={folder}/database.socket", "--bind-address=127.0.0.1"),
            "--innodb-flush-log-at-trx-commit=2",
        ]
        self.start_database()
        self.sql("CREATE USER boinc IDENTIFIED BY 'secret'; GRANT ALL ON *.* TO boinc", database="mysql")
        run(
            *("python", "make_project", "--no_query", "--project_root", self.path, "--url_base", HOST),
            *("--db_host", "127.0.0.1", "--db_user", "boinc", "--db_passwd", "secret"),
            *("--project_host", socket.gethostname(), "test"),
            cwd=CACHE / "source" / "tools",
        )
        for script in ("start", "xadd", "update_versions", "stage_file"):
            (self.path / "bin" / script).chmod(0o755)
        # A test cannot wait as a project does, and has too few hosts to leave anything to chance.
        self.set(
            min_sendwork_interval=0,
            version_select_random_factor=0,
            resend_lost_results=1,
            daily_result_quota=10**6,
        )
        modules = "/usr/lib/apache2/modules"
        (folder / "apache.conf").write_text(APACHE.format(folder=folder, modules=modules, project=self.path))
        self.apache = subprocess.Popen(
            ["apache2", "-f", folder / "apache.conf", "-DFOREGROUND"], start_new_session=True
        )
        wait_for(lambda: listens(8080), "web server")

    def start_database(self):
        with (self.folder / "database.log").open("a") as log:
            self.database = subprocess.Popen(self._database_command, stdout=log, stderr=log)
        wait_for(lambda: self.sql("SELECT 1", database="mysql", status=None), "database")

    def stop_database(self):
        self.database.terminate()
        self.database.wait()

    def sql(self, statement, database="test", status=0):
        command = (
            "mysql",
            "--no-defaults",
            "-uroot",
            f"--socket={self.folder}/database.socket",
            "-BN",
            database,
        )
        return [row.split("\t") for row in run(*command, input=statement, status=status).stdout.splitlines()]

    def count(self, rows):
        return int(self.sql(f"SELECT COUNT(*) FROM {rows}")[0][0])

    def tool(self, name, *words, **options):
        """Into a file, since the daemons that bin/start leaves behind would hold a pipe open."""
        with (self.folder / "tool.log").open("w+") as log:
            command = [self.path / "bin" / name, *map(str, words)]
            done = subprocess.run(command, cwd=self.path, stdout=log, stderr=log, timeout=600, check=False)
            log.seek(0)
            assert done.returncode == options.get("status", 0), log.read()
            return log.read()

    def install(self, *words, release=RELEASE, status=0):
        return self.tool(release / "packaging" / "boinc" / "install", self.path, *words, status=status)

    def edit_config(self, pattern, replacement):
        path = self.path / "config.xml"
        path.write_text(re.sub(pattern, replacement, path.read_text()))

    def set(self, **settings):
        for name, value in settings.items():
            self.edit_config(rf"\s*<{name}>[^<]*</{name}>", "")
            self.edit_config("</config>", f"<{name}>{value}</{name}>\n</config>")

    def start(self):
        """With daemons that look for work every second."""
        daemons = "feeder|transitioner|file_deleter|sample_bitwise_validator|script_assimilator"
        self.edit_config(rf"(<cmd>\s*({daemons})) -d \d", r"\1 --sleep_interval 1 -d 2")
        self.tool("start")

    def restart(self):
        self.tool("stop")
        self.stop_database()
        self.start_database()
        self.tool("start")

    def add_account(self, name):
        """Returns its key."""
        self.sql(
            f"""SET sql_mode = '';
            INSERT INTO user (create_time, email_addr, name, authenticator, cross_project_id)
            VALUES (UNIX_TIMESTAMP(), '{name}@localhost', '{name}', '{name}key', MD5('{name}'))"""
        )
        return f"{name}key"

    def results_of(self, name):
        """For an SQL statement."""
        return f"result WHERE userid = (SELECT id FROM user WHERE name = '{name}')"

    def logs(self):
        paths = [*self.folder.glob("*.log"), *self.path.glob("log_*/*")]
        return {path.name: path.read_text(errors="replace") for path in paths}
