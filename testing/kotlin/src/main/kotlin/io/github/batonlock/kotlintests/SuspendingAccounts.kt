package io.github.batonlock.kotlintests

import io.github.batonlock.spring.Locked
import java.util.function.Supplier
import kotlinx.coroutines.reactor.awaitSingleOrNull
import reactor.core.publisher.Mono

private typealias Work = Supplier<Mono<*>>

/** The methods of the Java tests' `Accounts`, as suspending functions. */
open class SuspendingAccounts {
  @Locked(name = "account", key = "#id")
  open suspend fun one(id: Any, work: Work): Any? = work.get().awaitSingleOrNull()

  @Locked(name = "account", eachKey = "#ids")
  open suspend fun each(ids: Any, work: Work): Any? = work.get().awaitSingleOrNull()

  @Locked(name = "account", eachKey = "#ids", waitFor = "1h")
  open suspend fun patient(ids: Any, work: Work): Any? = work.get().awaitSingleOrNull()

  @Locked(name = "account", eachKey = "#ids", shared = true)
  open suspend fun read(ids: Any, work: Work): Any? = work.get().awaitSingleOrNull()

  @Locked(name = "account", eachKey = "#ids", sharedBy = "2")
  open suspend fun permit(ids: Any, work: Work): Any? = work.get().awaitSingleOrNull()
}
