import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** Starts Flink in this process as Beam's job server does, and says whether Flink may look into Java's lists. */
public class Embedded {
  public static void main(String[] unused) throws Exception {
    StreamExecutionEnvironment flink =
        StreamExecutionEnvironment.createLocalEnvironment(1, GlobalConfiguration.loadConfiguration());
    flink.fromSequence(0, 0).map(Embedded::report).sinkTo(new DiscardingSink<>());
    flink.execute();
  }

  private static Long report(Long number) throws InterruptedException {
    System.out.println("open: " + Object.class.getModule().isOpen("java.util", Embedded.class.getModule()));
    Thread.sleep(Long.MAX_VALUE);
    return number;
  }
}
