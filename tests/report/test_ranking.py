from dehazelab.report.ranking import print_ranking


def test_jobs_are_ranked_by_validation_within_their_data(tmp_path, make_run, capsys):
    runs = [
        make_run(tmp_path / "broken", status="failed", error="The loss became nan"),
        make_run(tmp_path / "lucky", [30], val={"psnr": 18}),
        make_run(tmp_path / "sound", [25], val={"psnr": 19}, facts={"seen": 1}),
        make_run(tmp_path / "blind", [26], val={}),
        make_run(tmp_path / "apart", [20], val={"psnr": 40}, data="nyu"),
    ]
    print_ranking(runs)
    lines = capsys.readouterr().out.splitlines()
    assert [" ".join(line.split()[:-1]) for line in lines if str(tmp_path) in line] == [
        "1 sound 19.00 25.00 (seen)",
        "2 lucky 18.00 30.00",
        "– blind – 26.00",
        "1 apart 40.00 20.00",
        "broken failed The loss became nan",
    ]


def test_other_haze_is_ranked_apart_but_another_crop_is_not(tmp_path, make_run, capsys):
    varied = [{"crop": 64, "haze": {"beta": 1}}, {"haze": {"beta": 1}}, {"haze": {"beta": 2}}]
    print_ranking([make_run(tmp_path / str(n), config={"data": d}) for n, d in enumerate(varied)])
    titles = [line for line in capsys.readouterr().out.splitlines() if "ranked by" in line]
    assert [title.split(",")[0] for title in titles] == [
        "data=ohaze data.haze.beta=1",
        "data=ohaze data.haze.beta=2",
    ]
