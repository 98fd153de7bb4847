package io.github.batonlock.benchmarks;

import static java.util.Locale.ROOT;

/** The contest's throughput ratios as an SVG bar chart. */
final class Chart {
  private static final int LEFT = 185;
  private static final int WIDEST_BAR = 480;
  private static final int ROW = 17;

  private Chart() {}

  static String of(Results results) {
    double highest = 1;
    for (Workload workload : results.field.workloads()) {
      for (Contender contender : results.field.contenders()) {
        highest = Math.max(highest, results.ratio(workload, contender));
      }
    }
    double scale = WIDEST_BAR / highest;
    StringBuilder body = new StringBuilder();
    body.append(
        text(
            10,
            20,
            "",
            "Sections per second, relative to the faster of Redisson getLock and Spring Integration"));
    int y = 24;
    for (Workload workload : results.field.workloads()) {
      y += ROW + 10;
      body.append(text(10, y, " font-weight='bold'", workload.title));
      for (Contender contender : results.field.contenders()) {
        y += ROW;
        double ratio = results.ratio(workload, contender);
        String colour = contender.isBaton() ? "#1f6fb2" : "#b4b9bf";
        body.append(text(LEFT - 8, y, " text-anchor='end'", contender.title));
        body.append(
            String.format(
                ROOT,
                "<rect x='%d' y='%d' width='%.1f' height='13' fill='%s'/>%n",
                LEFT,
                y - 11,
                ratio * scale,
                colour));
        body.append(text(LEFT + ratio * scale + 5, y, "", String.format(ROOT, "%.2f", ratio)));
      }
    }
    return String.format(
        ROOT,
        "<svg xmlns='http://www.w3.org/2000/svg' width='700' height='%d' font-family='sans-serif'"
            + " font-size='12'>%n<rect width='100%%' height='100%%' fill='white'/>%n%s</svg>%n",
        y + 15,
        body);
  }

  private static String text(double x, int y, String style, String words) {
    return String.format(ROOT, "<text x='%.0f' y='%d'%s>%s</text>%n", x, y, style, words);
  }
}
