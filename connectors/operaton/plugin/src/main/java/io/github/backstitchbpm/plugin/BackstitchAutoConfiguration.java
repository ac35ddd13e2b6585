package io.github.backstitchbpm.plugin;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/**
 * Adds the plugin to the engine of a Spring Boot application that has the property {@code
 * backstitch.url}.
 */
@AutoConfiguration
@EnableConfigurationProperties
@ConditionalOnProperty("backstitch.url")
public class BackstitchAutoConfiguration {
  @Bean
  @ConditionalOnMissingBean
  @ConfigurationProperties("backstitch")
  BackstitchPlugin backstitchPlugin() {
    return new BackstitchPlugin();
  }
}
