package example;

import java.util.Map;
import org.operaton.bpm.engine.RuntimeService;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Starts one invoice, whose currency was mistyped as KWD for SEK. */
@SpringBootApplication
public class InvoiceApplication {
  static final Map<String, Object> INVOICE =
      Map.of("vendor", "Nordvik AB", "amount", 12_000, "currency", "KWD");

  /** Runs until it is stopped. */
  public static void main(String[] arguments) {
    SpringApplication.run(InvoiceApplication.class, arguments)
        .getBean(RuntimeService.class)
        .startProcessInstanceByKey("invoice", "INV-1001", INVOICE);
  }
}
