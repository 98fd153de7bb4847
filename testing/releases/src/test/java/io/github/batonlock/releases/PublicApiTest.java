package io.github.batonlock.releases;

import static io.github.batonlock.releases.Build.MAIN;
import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiMethod;
import japicmp.output.OutputFilter;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A program written against a release still compiles and links against main. */
@Tag("releases")
class PublicApiTest {
  static List<Arguments> releasedJars() throws IOException {
    List<Arguments> jars = new ArrayList<>();
    for (Build release : Build.releases()) {
      release.modules().forEach(module -> jars.add(Arguments.of(release, module)));
    }
    return jars;
  }

  @ParameterizedTest(name = "{1} {0}")
  @MethodSource("releasedJars")
  void everyPublicClassAndMemberIsKept(Build release, String module) throws IOException {
    Options options = Options.newDefault();
    options.addExcludeFromArgument(Optional.of("*.internal"), false);
    options.setOutputOnlyModifications(true);
    JarArchiveComparatorOptions comparison = JarArchiveComparatorOptions.of(options);
    comparison.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
    comparison.setOldClassPath(List.of(release.classpath(module).split(File.pathSeparator, -1)));
    comparison.setNewClassPath(List.of(MAIN.classpath(module).split(File.pathSeparator, -1)));

    List<JApiClass> classes =
        new JarArchiveComparator(comparison)
            .compare(archive(release, module), archive(MAIN, module));

    assertThat(classes).as("classes compared").isNotEmpty();
    new OutputFilter(options).filter(classes); // Leaves the changed ones that a user can see.
    classes.forEach(PublicApiTest::acceptNewAttributesWithDefaults);
    classes.removeIf(type -> type.isBinaryCompatible() && type.isSourceCompatible());
    assertThat(classes)
        .withFailMessage(
            () ->
                module
                    + " breaks "
                    + release
                    + ". "
                    + new StdoutOutputGenerator(options, classes).generate())
        .isEmpty();
  }

  @ParameterizedTest(name = "{1} {0}")
  @MethodSource("releasedJars")
  void everyJavaModuleKeepsItsNameAndItsExports(Build release, String module) throws IOException {
    ModuleDescriptor released = descriptor(release, module);
    ModuleDescriptor current = descriptor(MAIN, module);

    assertThat(current.name()).isEqualTo(released.name());
    assertThat(current.exports())
        .containsAll(
            released.exports().stream()
                .filter(exports -> !exports.source().contains(".internal"))
                .toList());
  }

  /**
   * To japicmp they are abstract methods that an interface has gained. But every use of the
   * annotation still compiles and links.
   */
  private static void acceptNewAttributesWithDefaults(JApiClass type) {
    for (JApiMethod method : type.getMethods()) {
      boolean hasDefault =
          method
              .getNewMethod()
              .map(added -> added.getMethodInfo2().getAttribute("AnnotationDefault"))
              .isPresent();
      if (hasDefault && method.getChangeStatus() == JApiChangeStatus.NEW) {
        method.getCompatibilityChanges().clear();
      }
    }
  }

  private static JApiCmpArchive archive(Build build, String module) throws IOException {
    return new JApiCmpArchive(build.jar(module).toFile(), build.name());
  }

  private static ModuleDescriptor descriptor(Build build, String module) throws IOException {
    return ModuleFinder.of(build.jar(module)).findAll().iterator().next().descriptor();
  }
}
