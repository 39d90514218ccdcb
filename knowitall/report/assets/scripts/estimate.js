// Precision from a stratified sample, as in knowitall/review/sampling.py.

const Z = 1.959964;

function wilson(share, size, population) {
  if (size >= population) return [share, share];
  const spread = ((Z ** 2 / size) * (population - size)) / (population - 1);
  const half = Math.sqrt(spread * share * (1 - share) + spread ** 2 / 4);
  return [-half, half].map((side) => (share + spread / 2 + side) / (1 + spread));
}

// Each band, from the highest, has its `low` edge, its `population`, and the `answers` on its sample.
function estimate(bands) {
  const estimates = [];
  let [total, reviewed, right, below, above] = [0, 0, 0, 0, 0];
  for (const { low: threshold, population, answers } of bands) {
    if (!answers.length) break;
    const share = answers.filter(Boolean).length / answers.length;
    const [low, high] = wilson(share, answers.length, population);
    total += population;
    reviewed += answers.length;
    right += population * share;
    below = Math.hypot(below, population * (share - low));
    above = Math.hypot(above, population * (high - share));
    const interval = [Math.max(0, (right - below) / total), Math.min(1, (right + above) / total)];
    estimates.push({ threshold, total, reviewed, precision: right / total, interval });
  }
  return estimates;
}
