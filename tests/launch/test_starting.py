"""Jobs start and connect, whatever the machine and whatever stands around the ranks."""

import contextlib
import os
import random
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.processes import descendants, finish, output, run, succeeded

CPUS = sorted(os.sched_getaffinity(0))


def hellos(size):
    return sorted(f"{rank} of {size}" for rank in range(size))


def lines(result):
    return sorted(succeeded(result).splitlines())


def limited(limit, *command):
    return run("sh", "-c", f'ulimit {limit} && exec "$@"', "sh", *command)


def crowding(result):
    return {line.split()[3] for line in lines(result)}


@pytest.mark.parametrize("store", ["gds", "hash"])
def test_stores_and_arena(keel, member, actor, store):
    env = {"KEEL_KVS": store}
    assert len(lines(keel.job(6, member, "check", env=env))) == 6
    universe = len(os.sched_getaffinity(0))
    assert output(member, "check", env=env) == f"0 0 {universe} uncrowded\n"
    assert lines(keel.job(5, actor, env=env)) == hellos(5)


def test_ranks_may_differ_in_their_store(keel, member):
    second = ["-n", 2, "-env", "KEEL_KVS", "hash", member, "check"]
    assert len(lines(keel.job(2, member, "check", ":", *second))) == 4


def test_many_ranks_under_a_low_descriptor_limit(keel, actor):
    size = 32 if keel.sanitizer_flags else 256
    assert lines(limited("-Sn 64", keel.mpiexec, "-n", size, actor)) == hellos(size)
    assert lines(limited("-Sn 64", keel.mpiexec, "-n", 40, "sh", "-c", "ulimit -n")) == ["64"] * 40


@pytest.mark.parametrize(("limit", "remedy"), [("-n 64", "ulimit -Hn"), ("-f 100", "ulimit -f")])
def test_a_limit_that_is_too_low_is_named_once(keel, actor, limit, remedy):
    result = limited(limit, keel.mpiexec, "-n", 20, actor)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert remedy in result.stderr


def test_moderate_limits_are_enough(keel, actor):
    assert lines(limited("-f 100000", keel.mpiexec, "-n", 4, actor)) == hellos(4)
    if not keel.sanitizer_flags:
        assert lines(limited("-v 500000", keel.mpiexec, "-n", 4, actor)) == hellos(4)


def test_start_up_has_no_race_to_lose(keel, actor):
    generator = random.Random(1)
    for _ in range(15):
        job = keel.start_job(4, actor)
        while job.poll() is None:
            everyone = [job.pid, *descendants(job.pid)]
            victim = generator.choice(everyone)
            with contextlib.suppress(ProcessLookupError):
                os.kill(victim, signal.SIGSTOP)
                descendants(job.pid)
                os.kill(victim, signal.SIGCONT)
        assert lines(finish(job)) == hellos(4)


@pytest.mark.usefixtures("plain_build")
def test_a_thousand_jobs_ten_at_a_time(keel, actor):
    rounds = 5 if keel.sanitizer_flags else 100
    loop = f'for i in $(seq {rounds}); do "$0" -n 2 "$1" || exit; done'
    with ThreadPoolExecutor(10) as pool:
        for result in pool.map(lambda _: run("sh", "-c", loop, keel.mpiexec, actor), range(10)):
            assert lines(result) == sorted(hellos(2) * rounds)


def test_no_name_and_no_interface(keel, actor, private_host):
    command = [keel.mpiexec, "-H", "nowhere.invalid:3", actor]
    assert lines(private_host("hostname nowhere.invalid", *command)) == hellos(3)


@pytest.mark.parametrize("folder", ["/missing", "/" + "long" * 500, "/dev/shm"], ids=len)
def test_useless_tmpdir_and_dev_shm(keel, actor, private_host, linux_only, folder):
    prepare = "mount -t tmpfs -o size=4k,ro none /dev/shm"
    result = private_host(prepare, keel.mpiexec, "-n", 3, actor, env={"TMPDIR": folder})
    assert lines(result) == hellos(3)


def test_no_network_no_file_and_no_heavy_library(keel, actor, linux_only, tmp_path):
    trace = ["strace", "-ff", "-o", tmp_path / "trace", "-e", "trace=socket,%file"]
    if run(*trace, "true").returncode != 0:
        pytest.skip("this system allows no tracing")
    succeeded(run(*trace, keel.mpiexec, "-n", 2, actor, env={"ASAN_OPTIONS": "detect_leaks=0"}))

    traces = [path.read_text() for path in tmp_path.iterdir()]
    ranks = [text for text in traces if f'execve("{actor}"' in text]
    assert len(ranks) == 2
    assert not any("libevent" in text for text in ranks)
    assert not re.findall(r"AF_INET|O_CREAT|mkdir|libhwloc", "".join(traces))


def test_crowding_follows_the_masks_at_init(keel, member, linux_only):
    if len(CPUS) < 2:
        pytest.skip("needs two CPUs")
    first, second = (["taskset", "-c", cpu, member] for cpu in CPUS[:2])

    assert crowding(keel.job(2, *first)) == {"cores"}
    assert crowding(keel.job(1, *first, ":", *second)) == {"uncrowded"}
    assert crowding(keel.job(1, member, ":", *first)) == {"uncrowded"}


def test_ranks_keep_the_whole_mask_and_no_more(keel, actor, linux_only):
    for allowed in ({CPUS[-1]}, set(CPUS)):
        job = keel.start_job(
            2, actor, "hang", preexec_fn=lambda mask=allowed: os.sched_setaffinity(0, mask)
        )
        for _ in range(2):
            assert os.sched_getaffinity(int(job.stdout.readline().split()[0])) == allowed
        job.terminate()
        finish(job)


@pytest.mark.parametrize(
    ("marker", "files", "expected"),
    [
        ("0::", "echo 100000 100000 >cpu.max", "quota"),
        ("0::", "echo max 100000 >cpu.max", "uncrowded"),
        (":cpu[,:]", "echo 50000 >cpu/cpu.cfs_quota_us", "quota"),
        (":cpu[,:]", "echo -1 >cpu/cpu.cfs_quota_us", "uncrowded"),
    ],
)
def test_quota(keel, member, private_host, linux_only, marker, files, expected):
    if len(CPUS) < 2 or run("grep", marker, "/proc/self/cgroup").returncode != 0:
        pytest.skip("needs two CPUs, and that version of cgroups")
    prepare = (
        "mount -t tmpfs none /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir cpu; "
        f"echo 100000 >cpu/cpu.cfs_period_us; {files}"
    )
    assert crowding(private_host(prepare, keel.mpiexec, "-n", 2, member)) == {expected}


def test_a_wrapper_that_closes_descriptors(keel, actor):
    wrapper = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"
    assert lines(keel.job(3, sys.executable, "-c", wrapper, actor)) == hellos(3)


def test_programs_in_turn_are_jobs_in_turn(keel, actor):
    assert lines(keel.job(3, "sh", "-c", '"$0" && "$0" && "$0"', actor)) == sorted(hellos(3) * 3)


def test_fork_and_system(keel, actor):
    expected = sorted([*hellos(2), *["0 of 1", "system gave 0"] * 2])
    assert lines(keel.job(2, actor, "fork", actor)) == expected

    aborting = f"{actor} fail abort 7 2>/dev/null"
    assert lines(keel.job(2, actor, "fork", aborting)) == [*hellos(2), *["system gave 7"] * 2]


def test_a_program_that_a_rank_runs_before_its_own_init_is_alone(keel, actor):
    result = keel.job(1, actor, "early", actor, ":", "-n", 1, actor)
    assert lines(result) == ["0 of 1", *hellos(2)]

    result = keel.job(2, actor, "only", actor)
    assert succeeded(result, quiet=False) == "0 of 1\n" * 2
    assert result.stderr.count("env -u KEEL_JOB_OWNER") == 1
    assert lines(keel.job(2, actor, "only", f"env -u KEEL_JOB_OWNER {actor}")) == hellos(2)


def test_a_wrong_token_is_refused(keel, actor):
    result = keel.job(1, "env", "KEEL_JOB_TOKEN=wrong", actor)
    assert result.returncode != 0
    assert "cannot join the job" in result.stderr


@pytest.mark.parametrize(
    ("rank", "size"),
    [
        ("PMI_RANK", "PMI_SIZE"),
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
        ("PMIX_RANK", "UNUSED"),
    ],
)
def test_another_launcher_draws_one_message(keel, actor, rank, size):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda each: run(actor, env={rank: each, size: 3}), range(3)))

    assert all(result.returncode != 0 and not result.stdout for result in results)
    assert [result.stderr.count("Keel's mpiexec") for result in results] == [1, 0, 0]
    assert lines(keel.job(2, actor, env={rank: 1, size: 3})) == hellos(2)


def test_a_batch_script_or_a_foreign_job_of_one_runs(actor):
    assert output(actor, env={"SLURM_PROCID": 0, "SLURM_NTASKS": 8}) == "0 of 1\n"
    assert output(actor, env={"PMI_RANK": 0, "PMI_SIZE": 1}) == "0 of 1\n"


def test_a_broken_store_is_reported_once(keel, actor, tmp_path):
    copy = keel.copy_to(tmp_path / "copy")
    (copy.plugins / "kvs-gds.so").write_text("junk")
    (copy.plugins / "stray.ini").write_text("junk")

    result = copy.job(4, actor, env={"LD_LIBRARY_PATH": copy.lib, "KEEL_PLUGIN_PATH": copy.plugins})
    assert sorted(succeeded(result, quiet=False).splitlines()) == hellos(4)
    assert [result.stderr.count(name) for name in ('plugin "gds"', "stray.ini")] == [1, 1]
