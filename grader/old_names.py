"""Where the modules and names of earlier releases are today, all below `grader.`.

Add a line here when you move or rename something that was released. Our own code never uses these.
"""

EMPTY_PACKAGES = ("platforms", "platforms.lti")

MODULES = {
    "courses.administrators": "people.administrators",
    "courses.attempts": "grades.attempts",
    "courses.audit": "grades.audit",
    "courses.behaviour": "review.groups",
    "courses.comments": "review.comments",
    "courses.credentials": "people.credentials",
    "courses.merging": "people.merging",
    "courses.overview": "review.overview",
    "courses.people": "people.enrolments",
    "courses.preview": "regrading.preview",
    "courses.privacy": "people.privacy",
    "courses.recognising": "people.register",
    "courses.regrading": "regrading.lifecycle",
    "courses.results": "grades.results",
    "courses.roster": "people.roster",
    "courses.scoring": "grades.scoring",
    "courses.standings": "grades.standings",
    "courses.stirring": "grades.score_changed",
    "courses.terms": "grades.terms",
    "jobs.duties": "jobs.background",
    "judging.attempt": "judging.function_run",
    "judging.panel": "judging.judge_pool",
    "platforms.class_archives": "exchange.class_archives",
    "platforms.downloads": "exchange.downloads",
    "platforms.editing": "exchange.editing",
    "platforms.filling": "exchange.filling",
    "platforms.gradebooks": "exchange.gradebooks",
    "platforms.layouts": "exchange.layouts",
    "platforms.lti.arriving": "lti.launch",
    "platforms.lti.calling": "lti.client",
    "platforms.lti.choosing": "lti.deep_linking",
    "platforms.lti.handshake": "lti.handshake",
    "platforms.lti.keys": "lti.keys",
    "platforms.lti.links": "lti.links",
    "platforms.lti.members": "lti.members",
    "platforms.lti.messages": "lti.messages",
    "platforms.lti.outbox": "lti.outbox",
    "platforms.lti.registering": "lti.registering",
    "platforms.lti.scores": "lti.scores",
    "platforms.rosters": "exchange.rosters",
    "platforms.sheets": "exchange.sheets",
    "platforms.unpacking": "exchange.unpacking",
    "web.pages.choosing": "web.pages.deep_linking",
}

# By the module as it was released. A name without a dot is still in that module, or its successor.
NAMES = {
    "checking.generators": {"Floor": "LowerBounds"},
    "courses.adjusting": {
        "Settings": "courses.settings.AssignmentSettings",
        "fingerprint": "courses.settings.fingerprint",
        "configure": "courses.settings.configure",
        "configure_course": "courses.settings.configure_course",
    },
    "courses.assignments": {"locked": "store.locks.locked"},
    "courses.audit": {"watching": "grades.watching.watching", "Line": "TrailLine"},
    "courses.people": {
        "tidy": "people.identifiers.tidy",
        "student_key": "people.identifiers.student_key",
        "email_key": "people.identifiers.email_key",
        "find_person": "people.identities.find_person",
        "add_identity": "people.identities.add_identity",
        "find_or_add_person": "people.identities.find_or_add_person",
        "folded": "people.identifiers.folded",
        "EMAIL": "people.identifiers.EMAIL",
        "STUDENT_ID": "people.identifiers.STUDENT_ID",
    },
    "courses.preview": {
        "FunctionChange": "grades.changes.FunctionChange",
        "preview_json": "exchange.regrade_json.preview_json",
    },
    "courses.recognising": {
        "moodle_kind": "people.identifiers.moodle_kind",
        "Sighting": "people.identifiers.ExternalIdentity",
        "spellings": "people.identifiers.spellings",
        "lock_roster": "store.locks.lock_roster",
        "CANVAS": "people.identifiers.CANVAS",
        "LTI": "people.identifiers.LTI",
        "USERNAME": "people.identifiers.USERNAME",
    },
    "courses.regrading": {"OutOfTurnError": "errors.OutOfTurnError"},
    "courses.results": {
        "HELD": "grades.visibility.HELD",
        "results": "courses.class_results.results",
        "is_withheld": "grades.visibility.is_withheld",
        "result_json": "exchange.result_json.result_json",
        "Outcome": "JobOutcome",
    },
    "courses.roster": {
        "Entry": "people.roster_changes.Entry",
        "Change": "people.roster_changes.RosterChange",
    },
    "courses.stirring": {"stir": "note_score_change", "stir_for_verdict": "note_new_verdict"},
    "exercises.suite": {"Family": "BuiltFamily", "Mistake": "BuiltMistake"},
    "jobs.duties": {"start_duties": "start_background"},
    "jobs.leases": {
        "Lease": "store.leases.Lease",
        "as_holder": "retired.as_holder",
        "keeping": "store.leases.keeping",
    },
    "judging.attempt": {"Attempt": "FunctionRun"},
    "judging.panel": {"Panel": "JudgePool"},
    "judging.program": {"Program": "StudentFile"},
    "judging.source": {"Source": "SourceCode"},
    "platforms.lti.calling": {"Caller": "PlatformClient"},
    "platforms.rosters": {"sightings": "retired.sightings"},
    "sandbox.selftest": {"Finding": "Probe"},
    "store.models": {"Floor": "KeptScore", "Stir": "ScoreChange"},
    "store.models.platforms": {"Stir": "ScoreChange"},
    "store.models.regrading": {"Floor": "KeptScore"},
    "web.api.shapes": {
        "Counterexample": "CounterexampleJson",
        "Submission": "SubmissionJson",
        "Result": "ResultJson",
        "Assignment": "AssignmentJson",
        "Finding": "FindingJson",
        "Check": "CheckJson",
        "FunctionChange": "FunctionChangeJson",
        "Change": "ChangeJson",
        "Regrade": "RegradeJson",
    },
}

# These two are for modules in `MODULES`: the class or function, the old name, and the new one.
PROPERTIES = {
    "courses.roster": [("Entry", "sighting", "identity")],
    "platforms.lti.messages": [
        ("Member", "sighting", "identity"),
        ("Launch", "sighting", "identity"),
    ],
}
ARGUMENTS = {
    "jobs.duties": [("repeat", "duty", "task")],
    "courses.overview": [("is_stuck", "most", "full_marks"), ("overview", "most", "full_marks")],
    "courses.results": [("verdict_of", "most", "full_marks")],
}
