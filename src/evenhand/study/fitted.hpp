#pragma once

#include "evenhand/study/evaluator.hpp"

/// What a result and a model file keep of how a model was fitted.
namespace evenhand {

/// The method's own options, the learner's that may be tuned, and the decision rule's.
OptionValues fitted_options(const Job& job, const StudyData& data, const MethodOptions& options);

/// The method, those options, whether it needs the group, and the command that fits it.
MethodResult method_result(const Job& job, const StudyData& data, const Model& model,
                           const MethodOptions& options);

/// `audit` is the model's on the training rows.
std::shared_ptr<const SavedModel> save_model(const Job& job, Evaluator& evaluator,
                                             const Model& model, const MethodOptions& options,
                                             const Audit& audit);

/// The same, whenever it is called. It holds on to `data`, and needs nothing else of the job.
ModelMaker save_model_later(const Job& job, std::shared_ptr<const StudyData> data,
                            const Model& model, const MethodOptions& options);

}  // namespace evenhand
