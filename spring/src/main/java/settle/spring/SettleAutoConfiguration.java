package settle.spring;

import com.fasterxml.jackson.databind.ObjectMapper;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.web.context.request.WebRequest;

/** Gives an application {@link Locks}, and {@link Outbox} and {@link Inbox} on its database. */
@AutoConfiguration(after = TransactionAutoConfiguration.class)
@EnableConfigurationProperties(SettleProperties.class)
public class SettleAutoConfiguration {
  @Bean
  @ConditionalOnMissingBean
  Locks settleLocks(
      SettleProperties properties, @Value("${spring.application.name:java}") String application) {
    return new Locks(properties, application);
  }

  @Bean
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  Delivery.Source settleCallbackDeliveries(WebRequest request) {
    return new CallbackDeliveries(request);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.apache.rocketmq.spring.support.DefaultRocketMQListenerContainer")
  static class WithListeners {
    @Bean
    static ListenerDeliveries settleListenerDeliveries() {
      return new ListenerDeliveries();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnSingleCandidate(DataSource.class)
  @ConditionalOnBean(PlatformTransactionManager.class)
  static class WithDatabase {
    @Bean
    @ConditionalOnMissingBean
    Outbox settleOutbox(DataSource dataSource, PlatformTransactionManager transactions,
        ObjectProvider<ObjectMapper> json) {
      return new Outbox(dataSource, transactions, json.getIfUnique(ObjectMapper::new));
    }

    @Bean
    @ConditionalOnMissingBean
    Inbox settleInbox(
        DataSource dataSource, PlatformTransactionManager transactions, BeanFactory beans) {
      return new Inbox(dataSource, transactions, beans);
    }
  }
}
