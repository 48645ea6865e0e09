"""The page's routes. They serve the page alone, and are no interface for other programs."""

import statistics
from functools import partial
from typing import Any

from flask import Flask, Response, abort, request
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from ensembench.core.errors import InputError
from ensembench.playground import fitting, presets
from ensembench.playground.fitter import Fitter
from ensembench.playground.fitting import Answer
from ensembench.playground.offers import describe_offers
from ensembench.playground.questions import (
    EXTENT,
    MOST_BYTES,
    MOST_FILE_BYTES,
    MOST_POINTS,
    Preset,
    Question,
    SavedFile,
)
from ensembench.playground.saved import saved_points

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_SUPERSEDED = {"superseded": True}


def create_app(fitter: Fitter, port: int) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MOST_BYTES
    app.before_request(partial(_refuse_strangers, port))

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/menu")
    def menu() -> Answer:
        return {
            "models": describe_offers(),
            "presets": list(presets.TITLES.items()),
            "extent": EXTENT,
            "mostPoints": MOST_POINTS,
            "mostFileBytes": MOST_FILE_BYTES,
        }

    @app.post("/api/open")
    def open_file() -> Answer:
        request.max_content_length = 2 * MOST_FILE_BYTES
        return {"points": saved_points(SavedFile.model_validate_json(request.get_data()).content)}

    @app.post("/api/preset")
    def preset() -> Answer:
        return {"points": presets.preset_points(Preset.model_validate_json(request.get_data()))}

    @app.post("/api/picture")
    def picture() -> Answer:
        return _picture(fitter, Question.model_validate_json(request.get_data()))

    @app.post("/api/scores")
    def scores() -> Answer:
        return _scores(fitter, Question.model_validate_json(request.get_data()))

    for kind in (HTTPException, ValidationError, InputError):
        app.register_error_handler(kind, _refusal)
    return app


def _refuse_strangers(port: int) -> None:
    """Another site's page can reach this port: by a name that it points here, or by a form."""
    host = request.headers.get("Host", "").lower()
    suffix = "" if port == 80 else f":{port}"
    if host not in (f"127.0.0.1{suffix}", f"localhost{suffix}"):
        abort(403, f"This page answers only at http://127.0.0.1:{port}/.")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        abort(403, "Requests from other sites are refused.")
    if request.method == "POST" and request.mimetype != "application/json":
        abort(415, "Only JSON is accepted.")


def _picture(fitter: Fitter, question: Question) -> Answer:
    if not question.rarer_class_size:
        missing = f"class {1 - question.points[0][2]}" if question.points else "each class"
        return {"problem": f"A model needs two classes. Paint some points of {missing}."}
    calls = [partial(fitting.picture, question)]
    answers = fitter.ask(question.panel, question.model, calls, urgent=True).result()
    return answers[0] if answers else _SUPERSEDED


def _scores(fitter: Fitter, question: Question) -> Answer:
    folds = min(question.folds, question.rarer_class_size)
    if folds < 2:
        return {"problem": "No score: cross-validation needs at least 2 points of each class."}
    calls = [partial(fitting.score_fold, question, folds, number) for number in range(folds)]
    answers = fitter.ask(question.panel, question.model, calls, urgent=False).result()
    if not answers or "problem" in answers[-1]:
        return answers[-1] if answers else _SUPERSEDED
    notes = list(dict.fromkeys(note for answer in answers for note in answer["notes"]))
    if folds < question.folds:
        notes.append(f"Scored on {folds} folds, since the smaller class has only {folds} points.")
    by_fold = {metric: [answer[metric] for answer in answers] for metric in ("accuracy", "f1")}
    return {"notes": notes} | {
        metric: {"mean": statistics.fmean(values), "std": statistics.stdev(values)}
        for metric, values in by_fold.items()
    }


def _refusal(error: Exception) -> tuple[dict[str, Any], int]:
    if isinstance(error, HTTPException):
        return {"problem": error.description}, error.code or 500
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place, words = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        return {"problem": f"{place}: {words}" if place else words}, 400
    return {"problem": str(error)}, 400
