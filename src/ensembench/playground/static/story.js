const LEARNERS = {
  stump: "stump",
  cosine: "cosine",
  tree: "tree",
  trees: "mean of five trees",
  waves: "sum of waves",
};

/** What a booster's round did, in words. With `alone`, the picture shows just its learner. */
export function story(round, alone, drawing) {
  if (round.perfect) {
    return `${subject(round, alone)} makes no error. Its α would be infinite, so boosting stops here.`;
  }
  if (round.unsplit) {
    const which = round.kind === "tree" ? "This round's tree" : "This round's trees";
    return `${which} found no split, so the output changes alike all over the sheet, if at all.`;
  }
  const errs = `${subject(round, alone)} errs on ${percent(round.error)} of the weight`;
  return [errs + step(round), landmark(round, drawing), sizes(round, alone)].filter(Boolean).join(" ");
}

function subject({ kind, stump, onlyClass }, alone) {
  if (onlyClass !== null) {
    const verb = kind === "stump" ? "votes for" : "leans to";
    return `The ${LEARNERS[kind]} ${verb} class\u00a0${onlyClass} all over the sheet. It`;
  }
  // Alone, the cut is the boundary.
  const look = alone ? "" : " (dashed)";
  if (stump) return `The cut at x${stump[0] + 1} = ${signed(stump[1].toFixed(2))}${look}`;
  return kind === "cosine" ? "The cosine" : `This round's ${LEARNERS[kind]}`;
}

function step({ alpha }) {
  if (alpha === null) return ".";
  if (alpha === 0) return ", and adds nothing: α\u00a0=\u00a00.";
  const size = Math.abs(alpha) < 0.01 ? alpha.toPrecision(1) : alpha.toFixed(2);
  const gets = `, and gets α\u00a0=\u00a0${signed(size)}`;
  return alpha < 0 ? `${gets}: it is subtracted, which swaps its two sides.` : `${gets}.`;
}

function landmark({ landmark: place }, drawing) {
  if (!place) return "";
  if (drawing.holds(place)) return "A crest runs through its landmark\u00a0◇.";
  const where = place.map((value) => signed(Number(value.toPrecision(3)))).join(",\u00a0");
  return `Its landmark lies off the sheet, at (${where}).`;
}

function sizes({ number, of }, alone) {
  if (alone) return "Larger points weighed more when it was fitted.";
  return `Larger points ${number === of ? "would weigh more in a" : "weigh more in the"} next round.`;
}

function percent(share) {
  return share > 0 && share < 0.005 ? "under 1\u00a0%" : `${(100 * share).toFixed(0)}\u00a0%`;
}

function signed(number) {
  return String(number).replaceAll("-", "−");
}
