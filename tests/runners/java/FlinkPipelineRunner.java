package org.apache.beam.runners.flink;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Stands in for the class of this name in Beam's jar. It sends a plain Flink job under the pipeline's name,
 * which fails as a Python worker would if the name says so, and otherwise runs until it is cancelled.
 */
public class FlinkPipelineRunner {
  public static void main(String[] names) throws Exception {
    String name = names.length > 0 ? names[0] : nameInOptions();
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
    flink.fromSequence(0, 1).map(number -> work(name)).sinkTo(new DiscardingSink<>());
    flink.executeAsync(name);
  }

  private static String nameInOptions() throws Exception {
    String path = "/BEAM-PIPELINE/pipeline/pipeline-options.json";
    String options = new String(FlinkPipelineRunner.class.getResourceAsStream(path).readAllBytes());
    Matcher name = Pattern.compile("job_name:v1\": \"([^\"]+)").matcher(options);
    name.find();
    return name.group(1);
  }

  private static String work(String name) throws InterruptedException {
    if (name.contains("failing")) {
      throw new RuntimeException(
          "Error received from SDK harness: Traceback\n"
              + "schemas.errors.InputError: a.yaml:3: wrong. [while running 'Read']");
    }
    Thread.sleep(Long.MAX_VALUE);
    return name;
  }
}
