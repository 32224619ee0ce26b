import matplotlib.figure
import numpy as np
import pytest
import scipy.stats

import advmdp

DUELS = {"kind": "random-preference", "horizon": 2, "width": 2, "arms": 3}


def contest(*learners):
    return {"episodes": 3000, "seeds": 4, "environment": DUELS, "learner": list(learners)}


def test_a_cell_is_chosen_on_other_seeds_with_a_warning_at_the_edge():
    experiment = contest(
        {"kind": "soft-backup", "learning_scale": [1e-4, 1e-3, 1]}, {"kind": "uniform"}
    )
    with pytest.warns(UserWarning, match="the best `learning_scale`, 1, is at the edge"):
        tuned = advmdp.tune(experiment)
    assert tuned.chosen == {"soft-backup": {"learning_scale": 1}, "uniform": {}}
    assert not set(tuned.sweep.seeds) & set(tuned.results.seeds)
    plain = advmdp.run(contest({"kind": "soft-backup"}))["soft-backup"]
    np.testing.assert_array_equal(tuned.results["soft-backup"].curves, plain.curves)
    with pytest.raises(ValueError, match="seed 3 would be both"):
        advmdp.tune(experiment, seeds=[3, 4])


def test_a_scale_keeps_the_schedule_and_a_rate_replaces_it():
    results = advmdp.run(
        contest(
            {"kind": "soft-backup", "batch": 1},
            {
                "kind": "soft-backup",
                "name": "scaled",
                "batch": 1,
                "learning_scale": 2,
                "exploration_scale": 0.5,
            },
            {"kind": "soft-backup", "name": "fixed", "learning_rate": 0.1},
        )
    )
    plain, scaled, fixed = results.summaries
    for key, factor in [("learning_rate", 2), ("exploration_rate", 0.5)]:
        assert scaled.parameters[key] == pytest.approx(factor * plain.parameters[key])
    assert (scaled.scheduled, fixed.scheduled) == (
        ["exploration_rate", "learning_rate"],
        ["batch", "exploration_rate"],
    )


def test_results_become_a_table_a_difference_and_a_plot():
    results = advmdp.run(contest({"kind": "tracker", "name": "a_&b"}, {"kind": "uniform"}))
    own, uniform = (summary.curves[:, -1] for summary in results.summaries)
    estimate, p_value = results.difference("a_&b", "uniform")
    test = scipy.stats.ttest_rel(own, uniform)
    assert (estimate.low, p_value) == pytest.approx((test.confidence_interval().low, test.pvalue))
    assert results.table()[1] == {
        "learner": "uniform",
        **results["uniform"].regret._asdict(),
        "median": pytest.approx(np.median(uniform)),
        "exact": True,
    }
    assert r"a\_\&b & $" in results.to_latex() and r"\pm" in results.to_latex()
    ax = matplotlib.figure.Figure().subplots()
    assert results.plot(ax=ax) is ax and ax.lines[0].get_ydata()[-1] == pytest.approx(own.mean())


def test_the_report_keeps_a_learners_colour_and_fits_no_power_to_a_dip(tmp_path):
    sweep = {"kind": "soft-backup", "exploration_scale": [1e-5, 0.3, 1e3]}
    advmdp.run(contest({"kind": "tracker"}, sweep), out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    own_plot = page.split("<svg")[1].split("</svg>")[0].upper()
    assert "#D55E00" in own_plot and "#0072B2" not in own_plot
    assert "not a power" in page.split("<svg")[2] and "(the last value of a schedule)" in page


def test_a_scale_that_would_do_nothing_is_refused():
    with pytest.raises(ValueError, match="`learning_rate` replaces the schedule"):
        advmdp.run(contest({"kind": "soft-backup", "learning_rate": 0.1, "learning_scale": 2}))


def test_every_name_is_in_the_legend(small):
    axes = matplotlib.figure.Figure().subplots()
    axes.axhline(0, label="mine")
    learners = [{"kind": "uniform", "name": "_base"}, {"kind": "ucbvi"}]
    advmdp.run(small | {"learner": learners}).plot(axes)
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["mine", "_base", "ucbvi"]


def test_a_count_of_seeds_starts_at_1000_and_a_tuning_folder_names_its_parts():
    tuned = advmdp.tune(contest({"kind": "uniform"}), seeds=2, out="tuned")
    assert tuned.sweep.seeds == [1000, 1001]
    with pytest.raises(ValueError, match="name one of tuned.results, tuned.sweep"):
        advmdp.Results.open("tuned")


def test_a_sweep_has_slopes_paired_differences_and_a_plot_of_final_scores():
    learners = {"kind": "soft-backup", "learning_scale": [1, 2]}, {"kind": "uniform"}
    results = advmdp.run(contest(*learners) | {"episodes": [100, 400, 1600]})
    uniform = next(it for it in results.sweep_slopes if it.name == "uniform")
    assert uniform.key == "episodes" and uniform.slope.mean == pytest.approx(1)
    assert "final regret as a power of episodes" in repr(results)

    with pytest.raises(ValueError, match="`differences` compares"):
        results.difference("soft-backup", "uniform")
    records = results.differences("soft-backup", "uniform")
    own, plain = (summary.curves[:, -1] for summary in results.summaries[-2:])
    assert len(records) == 6 and records[-1]["swept"] == {"episodes": 1600, "learning_scale": 2}
    assert records[-1]["p_value"] == pytest.approx(scipy.stats.ttest_rel(own, plain).pvalue)

    def plot(**options):
        return results.plot(matplotlib.figure.Figure().subplots(), **options)

    finals = plot()
    assert len(finals.lines) == 3 and finals.get_yscale() == "log"
    assert finals.lines[-1].get_xydata()[-1] == pytest.approx([1600, plain.mean()])
    level = plot(against="learning_scale").lines[-1]
    assert level.get_ydata() == pytest.approx([plain.mean()] * 2)
    assert len(plot(curves=True).lines) == 9
    with pytest.raises(ValueError, match="the swept numbers are"):
        plot(against="width")
