package example;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.operaton.bpm.engine.delegate.DelegateExecution;
import org.operaton.bpm.engine.delegate.JavaDelegate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * The tasks of the invoice process. They know nothing of Backstitch, and their effects are lines in
 * the log.
 */
@Configuration
class Delegates {
  private static final Logger LOG = LoggerFactory.getLogger(Delegates.class);
  private static final Map<String, Double> EUROS_FOR = Map.of("EUR", 1.0, "SEK", 0.09, "KWD", 3.0);
  private static final long LIMIT = 10_000;

  /** The tasks that have done their work, in order. */
  final List<String> done = new CopyOnWriteArrayList<>();

  @Bean
  JavaDelegate checkVendor() {
    return execution -> did(execution, execution.getVariable("vendor"));
  }

  @Bean
  JavaDelegate convert() {
    return execution -> {
      double rate = EUROS_FOR.get((String) execution.getVariable("currency"));
      long euros = Math.round((Integer) execution.getVariable("amount") * rate);
      execution.setVariable("euros", euros);
      did(execution, euros + " EUR");
    };
  }

  @Bean({"reserveBudget", "releaseBudget", "book", "reverseBooking"})
  JavaDelegate account() {
    return execution -> did(execution, execution.getVariable("euros") + " EUR");
  }

  @Bean
  JavaDelegate archive() {
    return execution -> did(execution, "from " + execution.getVariable("vendor"));
  }

  @Bean
  JavaDelegate screen() {
    return execution -> did(execution, execution.getVariable("vendor"));
  }

  @Bean
  JavaDelegate pay() {
    return execution -> {
      long euros = (Long) execution.getVariable("euros");
      if (euros > LIMIT) {
        LOG.info("Pay: the bank refuses {} EUR", euros);
        throw new IllegalStateException(
            "The bank refuses " + euros + " EUR, which is over the limit.");
      }
      did(execution, euros + " EUR to " + execution.getVariable("vendor"));
    };
  }

  private void did(DelegateExecution execution, Object what) {
    done.add(execution.getCurrentActivityId());
    LOG.info("{}: {}", execution.getCurrentActivityName(), what);
  }
}
